#pragma once

#include <vector>

#include "runtime/mpi/communicator.hpp"

namespace asterism::runtime {

/// An even part of the items, or one of them in turn if there are too few.
template <class T>
std::vector<T> portion_of(const std::vector<T>& items, const RankIndex& rank_index) {
  const auto size = std::ssize(items);
  if (size == 0) return {};
  if (size < rank_index.count) return {items[static_cast<std::size_t>(rank_index.index % size)]};
  return {items.begin() + size * rank_index.index / rank_index.count,
          items.begin() + size * (rank_index.index + 1) / rank_index.count};
}

}  // namespace asterism::runtime
