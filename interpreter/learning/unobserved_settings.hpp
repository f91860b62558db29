#pragma once

#include <string>
#include <vector>

#include "learning/training_data.hpp"

namespace bn {

/// A variable that is missing in all the rows with some settings of its discrete parents. EM gives it numbers
/// there all the same, from its start or from its children, and they can be far off.
struct UnobservedSettings {
  Node node;
  std::vector<std::size_t> settings;  ///< Their numbers, last parent fastest.
  std::string remark;
};

std::vector<UnobservedSettings> unobserved_settings(const Network& network, const FitPlan& plan,
                                                    const TrainingData& data);

}  // namespace bn
