#pragma once

#include <span>
#include <vector>

#include "network/batch.hpp"
#include "network/expression.hpp"
#include "network/network.hpp"

namespace bn {

/// Hidden real variables that are joined by conditionals, and so must be integrated out together. What
/// remains is a weight for each setting of the switches.
struct Block {
  Nodes hidden;    ///< Real and count variables, parents first.
  Nodes factors;   ///< The variables whose families have one of them, parents first.
  Nodes switches;  ///< The hidden discrete variables of those families, in rising order.
  Nodes given;     ///< The observed ones, in rising order.
  std::vector<Expression> conditions;
};

struct Partition {
  std::vector<Block> blocks;
  Nodes rest;  ///< The variables whose families have no hidden real one, parents first.
  std::vector<Expression> other_conditions;
};

/// Divides `nodes`, which are parents first. `observed` is in rising order. The `tied` variables go into one
/// block, if any of them is a hidden real one.
Partition split_into_blocks(const Network& network, NodeSpan nodes, NodeSpan observed,
                            std::span<const Expression> conditions = {}, NodeSpan tied = {});

/// A batch with a column of zeros for each variable of the block.
Batch block_batch(const Network& network, const Block& block, std::size_t rows);

/// How many of the variables are not deterministic.
std::size_t count_random(const Network& network, NodeSpan nodes);

/// The network's variables, with their numbers, and nothing else.
Network variables_alone(const Network& network);

/// Adds a real variable whose name no user can write.
Node add_internal_variable(Network& network);

/// "A, B and 7 more", for messages.
std::string names_text(const Network& network, NodeSpan nodes);

}  // namespace bn
