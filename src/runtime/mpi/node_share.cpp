#include "runtime/mpi/node_share.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace asterism::runtime {

void share_node(Communicator& communicator, const std::string& gpus, Host& host) {
  const RankIndex of_cores = communicator.place_on_node(fmt::to_string(fmt::join(host.cores, " ")));
  const int paid_for = host.usable_cores < std::ssize(host.cores)
                           ? host.usable_cores / of_cores.count
                           : host.usable_cores;
  host.cores = portion_of(host.cores, of_cores);
  host.usable_cores = std::clamp(paid_for, 1, static_cast<int>(host.cores.size()));

  host.of_gpus = communicator.place_on_node(gpus);

  const int neighbours = communicator.place_on_node({}).count;
  host.has_peers = true;
  if (neighbours == 1 || !host.shares_memory_limit) return;
  host.memory /= static_cast<std::size_t>(neighbours);
  host.memory_source = fmt::format("each of {} ranks' part of {}", neighbours, host.memory_source);
}

}  // namespace asterism::runtime
