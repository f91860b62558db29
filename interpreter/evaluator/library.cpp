#include "evaluator/library.hpp"

namespace bn {

std::shared_ptr<const Source> parse_module(const Module& module) {
  return std::make_shared<const Source>(fmt::format("stdlib/{}.bn", module.name), std::string(module.text),
                                        Source::Origin::library);
}

std::optional<std::string_view> module_defining(std::string_view name) {
  const std::string start = fmt::format("\ndef {}(", name);
  for (const Module& module : modules()) {
    if (module.text.contains(start)) return module.name;
  }
  return {};
}

}  // namespace bn
