#pragma once

#include <vector>

#include "runtime/host.hpp"
#include "runtime/mpi.hpp"

namespace asterism::runtime {

/// An even part of the items, or one of them in turn if there are too few.
template <class T>
std::vector<T> portion_of(const std::vector<T>& items, const Portion& portion) {
  const auto size = std::ssize(items);
  if (size == 0) return {};
  if (size < portion.count) return {items[static_cast<std::size_t>(portion.index % size)]};
  return {items.begin() + size * portion.index / portion.count,
          items.begin() + size * (portion.index + 1) / portion.count};
}

/// Leaves this rank its part of what the ranks on its node have in common. What the launcher has
/// divided already stays as it is. All ranks call it, with a text that names their GPUs.
void share_node(Wire& wire, const std::string& gpus, Host& host);

}  // namespace asterism::runtime
