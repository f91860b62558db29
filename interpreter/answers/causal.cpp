#include "answers/causal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "answers/screen.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

std::string adjustment_formula(const NamedEffect& effect, const NameList& adjusted) {
  NameList given = effect.cause;
  given.append_range(adjusted);
  const std::string start =
      fmt::format("P({} | do({})) = ", names_text(effect.outcome), names_text(effect.cause));
  if (adjusted.empty()) return start + probability_of(effect.outcome, given);
  return fmt::format("{}the sum over {} of {} * {}", start, names_text(adjusted),
                     probability_of(effect.outcome, given), probability_of(adjusted, {}));
}

}  // namespace

std::string NamedEffect::text() const {
  return fmt::format("the effect of {} on {}", names_text(cause), names_text(outcome));
}

void NamedEffect::write_fields(Fields& fields) const {
  fields.key("cause").texts(cause);
  fields.key("outcome").texts(outcome);
}

void BackdoorPathsAnswer::write_fields(Fields& fields) const {
  effect.write_fields(fields);
  fields.key("given").texts(given);
  write_paths(fields.key("paths"), paths);
  fields.key("complete").truth(is_complete);
}

void BackdoorPathsAnswer::write_text(Screen& screen) const {
  screen.add("Back-door paths for " + effect.text() + (given.empty() ? "" : ", given " + names_text(given)),
             Style::strong);
  screen.line(paths.empty() ? ": none" : "");
  for (const NamedPath& path : paths) path.write_text(screen);
  if (!is_complete) write_limit_notice(screen, paths.size());
}

void AdjustmentAnswer::write_fields(Fields& fields) const {
  effect.write_fields(fields);
  fields.key("adjusted").texts(adjusted);
  fields.key("valid").truth(is_valid());
  fields.key("unobserved").texts(unobserved);
  fields.key("forbidden").texts(forbidden);
  if (open_path) fields.key("open_path").texts(open_path->nodes);
  write_paths(fields.key("paths"), open_path ? std::span(&*open_path, 1) : std::span(blocked));
}

void AdjustmentAnswer::write_text(Screen& screen) const {
  screen.paragraph(fmt::format("Adjusting for {} to find {}", set_text(adjusted), effect.text()),
                   Style::strong);
  if (is_valid()) {
    screen.add("Valid", Style::good)
        .line(": it blocks every path that is not causal, and disturbs none that is.");
    for (const NamedPath& path : blocked) path.write_text(screen);
    screen.line(adjustment_formula(effect, adjusted));
    return;
  }
  screen.add("Not valid", Style::bad).line(open_path ? ": this path is not causal, and it is open." : ":");
  if (open_path) open_path->write_text(screen);
  for (const std::string& name : unobserved)
    screen.paragraph(name_source(name) + " is unobserved.", Style::plain, 2);
  for (const std::string& name : forbidden) {
    const bool is_mediator = std::ranges::contains(mediators, name);
    screen.paragraph(
        name_source(name) +
            (is_mediator
                 ? " lies on a causal path, so holding it fixed hides part of the effect."
                 : " descends from the outcome or a mediator, so holding it fixed biases the effect."),
        Style::plain, 2);
  }
}

void InstrumentsAnswer::write_fields(Fields& fields) const {
  effect.write_fields(fields);
  fields.key("instruments").texts(instruments);
  write_sets(fields.key("conditions"), conditions);
  fields.key("complete").truth(is_complete);
}

void InstrumentsAnswer::write_text(Screen& screen) const {
  screen.add("Instruments for " + effect.text(), Style::strong).line(instruments.empty() ? ": none" : "");
  for (std::size_t i = 0; i < instruments.size(); ++i) {
    screen.paragraph(
        name_source(instruments[i]) + (conditions[i].empty() ? "" : ", given " + names_text(conditions[i])),
        Style::plain, 2);
  }
  if (!is_complete) write_limit_notice(screen, instruments.size());
  if (instruments.empty()) return;
  screen.paragraph("An instrument gives the effect only with a further assumption, such as linearity.",
                   Style::faint);
}

}  // namespace bn
