#include "runtime/run/run.hpp"

#include <tuple>

namespace asterism::runtime {
namespace {

struct Summary {
  double gpu_memory;
  int cpu_workers;
  int largest_team;
  std::size_t gpus;
  std::size_t memory;
};

Summary weakest_of(const std::vector<std::string>& packed) {
  std::vector<Summary> all(packed.size());
  std::ranges::transform(packed, all.begin(), unpack<Summary>);
  Summary weakest = std::ranges::min(
      all, {}, [](const Summary& one) { return std::tuple(one.gpu_memory, one.cpu_workers); });
  weakest.memory = std::ranges::min(all, {}, &Summary::memory).memory;
  return weakest;
}

}  // namespace

Resources agree_on_resources(Engine& engine, Ranks& ranks) {
  Machine machine = engine.machine();
  if (ranks.count() == 1) return {machine, engine.host().memory};
  const std::vector<std::string> all =
      ranks.gather(pack(Summary{machine.gpu_memory(), machine.cpu_workers,
                                machine.team_sizes.empty() ? 1 : machine.team_sizes.back(),
                                machine.gpus.size(), engine.host().memory}));
  const Summary weakest = ranks.from_root([&] { return weakest_of(all); });
  machine.cpu_workers = weakest.cpu_workers;
  machine.team_sizes = {weakest.largest_team};
  machine.gpus.assign(weakest.gpus, {});
  for (Gpu& gpu : machine.gpus) gpu.memory = static_cast<std::size_t>(weakest.gpu_memory);
  // The rest is for arrays on their way from other ranks.
  return {machine, weakest.memory / 5 * 4, ranks.count()};
}

}  // namespace asterism::runtime
