#pragma once

#include <span>

#include "inference/query.hpp"
#include "network/batch.hpp"

// How the methods fill their batches: with evidence, with rows of other batches, and with settings.
namespace bn {

/// The values that the evidence gives, as a batch of one row.
Batch observed_row(const Query& query);

/// Sets every row's cells of these variables to those of one row of another batch.
void spread_row(const Batch& from, std::size_t row, NodeSpan nodes, Batch& to);

/// Copies columns, with row first + r of `to` from row rows[r] of `from`.
void gather(const Batch& from, std::span<const std::size_t> rows, NodeSpan nodes, const Network& network,
            Batch& to, std::size_t first = 0);

/// The rows whose weights are above zero.
Batch weighty_rows(Batch batch);

/// A double, since it can be astronomical.
double count_settings(const Network& network, NodeSpan discrete);

/// Gives row r the setting number first + r, with the last variable fastest, and starts again after the last.
void write_settings(const Network& network, NodeSpan discrete, std::size_t first, Batch& batch);

}  // namespace bn
