#include <algorithm>
#include <bit>
#include <random>

#include "answers/samples.hpp"
#include "data/csv_writer.hpp"
#include "data/row_formatter.hpp"
#include "evaluator/events.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

constexpr std::size_t default_rows = 10;

/// Rows that do not go to a file are all held, and as JSON this many cells take about 100 MB.
constexpr double max_cells_held = 5e6;

/// Short enough to type again.
constexpr std::uint64_t seed_bound = 1'000'000'000;

/// The command line's seed starts a sequence, so that a training set and a test set still differ.
std::uint64_t choose_seed(const Call& call) {
  const auto given = call.seed();
  if (!given) return std::random_device()() % seed_bound;
  if (call.option("seed") != nullptr) return *given;
  const std::size_t earlier = call.session.seeded_samples++;
  return earlier == 0 ? *given : Random(*given, earlier)() % seed_bound;
}

/// A request's rows, in blocks whose size depends on the model alone, so that a seed always gives the same
/// rows.
class Blocks {
 public:
  Blocks(const Query& query, Sampler sampler, std::size_t rows)
      : query_(query),
        sampler_(std::move(sampler)),
        rows_(rows),
        block_rows_(std::clamp<std::size_t>(std::bit_floor(cells_in_cache / query.network.size()),
                                            Batch::padding, 4096)),
        batches_(query.context.threads) {}

  std::size_t count() const { return (rows_ + block_rows_ - 1) / block_rows_; }
  std::size_t first_row(std::size_t block) const { return block * block_rows_; }

  const Batch& draw(std::size_t block, std::size_t worker) {
    query_.context.progress("sampling", static_cast<double>(block) / static_cast<double>(count()));
    Batch& batch = batches_[worker];
    if (batch.nodes().empty()) batch = Batch(query_.network.variables(), 0);
    batch.resize(std::min(block_rows_, rows_ - first_row(block)));
    sampler_.draw(batch, block);
    return batch;
  }

 private:
  static constexpr std::size_t cells_in_cache = 1 << 17;

  const Query& query_;
  Sampler sampler_;
  std::size_t rows_, block_rows_;
  std::vector<Batch> batches_;  // by worker
};

void write_rows(const Call& call, Blocks& blocks, const std::string& path, NodeSpan columns) {
  CsvWriter file(path, call.network().names(columns));
  const RowFormatter formatter(call.network().variables(columns), file.separator());
  file.write_blocks(call.context(), blocks.count(),
                    [&](std::size_t block, std::size_t worker, std::string& text) {
                      formatter.append(blocks.draw(block, worker), text);
                    });
  file.commit();
}

Batch hold_rows(const Call& call, Blocks& blocks, std::span<const Variable> columns, std::size_t rows) {
  Batch all(columns, rows);
  parallel_for(call.context(), blocks.count(), [&](std::size_t block, std::size_t worker) {
    const Batch& batch = blocks.draw(block, worker);
    for (const auto& [node, name, domain] : columns) {
      if (domain->is_discrete()) {
        std::ranges::copy(batch.states(node), all.states(node).data() + blocks.first_row(block));
      } else {
        std::ranges::copy(batch.reals(node), all.reals(node).data() + blocks.first_row(block));
      }
    }
  });
  return all;
}

std::vector<PixelArray> choose_images(const Call& call, NodeSpan columns) {
  if (!call.truth_option("images").value_or(true)) return {};
  const Syntax* const written = call.option("shape");
  if (written == nullptr) return find_pixel_arrays(call.network(), columns, std::nullopt);
  return call.session.at(*written, [&] {
    const Value sides = *call.value_option("shape");
    Shape shape;
    for (std::size_t i = 0; sides.as<List>() != nullptr && i < item_count(sides); ++i) {
      shape.push_back(static_cast<std::size_t>(to_whole(item_at(sides, i))));
    }
    return find_pixel_arrays(call.network(), columns, shape);
  });
}

Value sample(Call& call) {
  call.expect_arguments(0, 1);
  const Network& network = call.network();
  if (network.size() == 0) fail("the model has no variables to sample");
  auto answer = std::make_shared<SampleAnswer>();
  answer->rows = call.arguments.empty() ? default_rows : evaluate_count(call.session, call.arguments[0]);
  const std::optional<Nodes> chosen = call.variables_option("columns");
  const Nodes columns = chosen ? *chosen : all_nodes(network.size());
  if (columns.empty()) call.session.fail(*call.option("columns"), "there is no variable here");
  require_distinct(call, columns);
  answer->variables = network.variables(columns);
  answer->images = choose_images(call, columns);

  const Syntax* const target = call.clause("to");
  const double cells = static_cast<double>(answer->rows) * static_cast<double>(columns.size());
  if (target != nullptr) {
    answer->path = call.output_path(*target);
  } else if (cells > max_cells_held) {
    throw Error(fmt::format("that is {} values, and the limit without a file is {}", count_text(cells),
                            count_text(max_cells_held)),
                "add: to \"samples.csv\"");
  }

  Posed posed = pose_query_with_values(call);
  answer->seed = posed.query.seed = choose_seed(call);
  if (!posed.text.empty()) answer->given = posed.text.substr(std::string_view(" | ").size());
  Sampler sampler = call.session.solver().sampler(posed.query);
  answer->how = sampler.how;
  Blocks blocks(posed.query, std::move(sampler), answer->rows);
  if (target != nullptr) {
    write_rows(call, blocks, answer->path, columns);
  } else {
    answer->values = hold_rows(call, blocks, answer->variables, answer->rows);
  }
  return make_report(answer);
}

constexpr std::array table{
    Builtin{"sample", Builtin::Topic::data, "sample N\nsample N given EVIDENCE to \"file.csv\"",
            "Draws rows from the model, or from a posterior.\n"
            "It takes a fresh seed unless given one, and reports it. The option columns picks the variables "
            "to keep.",
            "sample 5\nsample 1000 given Grade = C to \"weak.csv\" with seed = 1\n"
            "sample 5 given do(Grade = A) with columns = [Grade, Letter]",
            "given to", BN_QUERY_OPTIONS " columns shape images overwrite", sample},
};

}  // namespace

std::span<const Builtin> sample_commands() { return table; }

}  // namespace bn
