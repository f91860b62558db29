#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learning/estimate.hpp"
#include "learning/family_data.hpp"
#include "learning/fit.hpp"
#include "learning/fit_plan.hpp"

// The best numbers for complete, weighted data: all of `fit` where nothing is missing, and the M step of EM.
namespace bn {

/// Estimates the groups, independent ones at the same time, and puts the new conditionals in the network.
/// Given `em_scales`, it is an M step, which starts from their present numbers.
std::vector<Estimated> maximise(Network& network, std::span<const FitGroup> groups, const FitPlan& plan,
                                const std::function<FamilyData(Node)>& data, const FitOptions& options,
                                std::optional<Scales> em_scales, const Context& context);

/// Gives the group's tables these cells.
void set_table(Network& network, const FitGroup& group, std::vector<double> cells);

/// Adds the estimates' penalties and remarks to the report.
void add_to_report(std::span<const Estimated> estimates, FitReport& report);

}  // namespace bn
