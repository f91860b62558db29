#include "data/row_blocks.hpp"

#include <algorithm>

#include "data/row_reader.hpp"
#include "network/batch_rows.hpp"

namespace bn {
namespace {

/// Rows of one of the reader's batches, and where they go in a block.
struct Piece {
  std::size_t batch, first, count, offset;
};

class BlockBuilder {
 public:
  BlockBuilder(const RowReader& reader, std::vector<Variable> variables, bool keeps_text,
               const Context& context)
      : reader_(reader), variables_(std::move(variables)), keeps_text_(keeps_text), context_(context) {}

  /// The next block. It lasts until the next call.
  const RowBlock& build(std::span<const Batch> batches, std::span<const Piece> pieces) {
    const std::size_t rows = pieces.back().offset + pieces.back().count;
    block_.first_row += block_.lines.size();
    if (rows > room_) {
      room_ = rows + rows / 16;
      block_.rows = Batch();  // so that the two are never held at once
      block_.rows = Batch(variables_, room_);
    }
    block_.rows.resize(rows);
    block_.rows.weights.resize(batches[pieces[0].batch].weights.empty() ? 0 : rows);
    block_.lines.resize(rows);
    block_.source.resize(keeps_text_ ? rows : 0);
    block_.gaps.assign(variables_.size(), 0);

    // Each task has columns of its own, and the first has what there is one of for each row.
    constexpr std::size_t cells_per_task = 1 << 16;
    const std::size_t step = 1 + cells_per_task / rows, tasks = (variables_.size() + step - 1) / step;
    Context context = context_;
    if (tasks < 2) context.threads = 1;
    parallel_for(context, tasks + 1, [&](std::size_t task, std::size_t) {
      if (task == 0) return copy_lines(batches, pieces);
      for (std::size_t i = (task - 1) * step; i < std::min(variables_.size(), task * step); ++i) {
        copy_column(variables_[i], batches, pieces);
        block_.gaps[i] = count_gaps(block_.rows, variables_[i]);
      }
    });
    return block_;
  }

 private:
  void copy_column(const Variable& variable, std::span<const Batch> batches, std::span<const Piece> pieces) {
    const Node node = variable.node;
    for (const auto [batch, first, count, offset] : pieces) {
      if (variable.domain->is_discrete()) {
        std::copy_n(&batches[batch].states(node)[first], count, &block_.rows.states(node)[offset]);
      } else {
        std::copy_n(&batches[batch].reals(node)[first], count, &block_.rows.reals(node)[offset]);
      }
    }
  }

  void copy_lines(std::span<const Batch> batches, std::span<const Piece> pieces) {
    for (const auto [batch, first, count, offset] : pieces) {
      std::copy_n(&reader_.lines()[batch][first], count, &block_.lines[offset]);
      if (!block_.rows.weights.empty())
        std::copy_n(&batches[batch].weights[first], count, &block_.rows.weights[offset]);
      for (std::size_t row = 0; keeps_text_ && row < count; ++row) {
        block_.source[offset + row] = {&reader_.records(batch), &reader_.records(batch).rows[first + row]};
      }
    }
  }

  const RowReader& reader_;
  std::vector<Variable> variables_;
  bool keeps_text_;
  const Context& context_;
  RowBlock block_;
  std::size_t room_ = 0;
};

}  // namespace

void for_each_block(CsvFile& file, const ColumnMatch& match, const BlockOptions& options,
                    const std::function<void(const RowBlock&)>& visit) {
  constexpr std::size_t results_held = 1 << 20;
  const std::size_t most_rows = std::clamp<std::size_t>(results_held / options.results_per_row, 32, 1 << 16);
  RowReader reader(file, match, options.keeps_text);
  BlockBuilder builder(reader, match.variables(), options.keeps_text, file.context());
  for (auto batches = reader.next(); !batches.empty(); batches = reader.next()) {
    std::size_t rows_left = 0;
    for (const Batch& batch : batches) rows_left += batch.rows();
    for (std::size_t batch = 0, row = 0; rows_left > 0;) {
      // A round is cut into equal blocks, since a short one could not keep the threads busy.
      const std::size_t rows = rows_left / ((rows_left + most_rows - 1) / most_rows);
      std::vector<Piece> pieces;
      for (std::size_t offset = 0; offset < rows; offset += pieces.back().count) {
        for (; row == batches[batch].rows(); row = 0) ++batch;
        pieces.push_back({batch, row, std::min(batches[batch].rows() - row, rows - offset), offset});
        row += pieces.back().count;
      }
      visit(builder.build(batches, pieces));
      file.context().progress(options.job, file.share_read());
      rows_left -= rows;
    }
  }
}

}  // namespace bn
