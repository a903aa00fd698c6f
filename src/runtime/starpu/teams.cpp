#include "runtime/starpu/starpu_session.hpp"

#include <starpu.h>

#include <algorithm>
#include <set>

namespace asterism::runtime {

std::vector<int> choose_team_sizes(int cpu_workers, const Environment& environment) {
  if (const std::optional<int> forced = environment.overrides.team_size) {
    return *forced > 1 && *forced <= cpu_workers ? std::vector{*forced} : std::vector<int>();
  }
  const int largest = std::min(cpu_workers, environment.largest_team.value_or(cpu_workers));
  const int smallest = std::max(2, environment.smallest_team.value_or(2));
  std::vector<int> sizes;
  if (largest >= smallest) sizes.push_back(largest);
  for (const int part : {largest / 2, largest / 8}) {
    if (part >= std::max(smallest, 4)) sizes.push_back(part);
  }
  return sizes;
}

void form_teams(const std::vector<int>& sizes) {
  std::vector<int> workers(starpu_cpu_worker_get_count());
  starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, workers.data(),
                                static_cast<unsigned>(workers.size()));
  starpu_worker_collection* scheduled = starpu_sched_ctx_get_worker_collection(0);
  for (const int size : sizes) {
    for (auto first = workers.begin(); workers.end() - first >= size; first += size) {
      // Teams take their ids from the same fixed supply as workers.
      if (starpu_worker_get_count() + starpu_combined_worker_get_count() >= STARPU_NMAXWORKERS) {
        return;
      }
      scheduled->add(scheduled, starpu_combined_worker_assign_workerid(size, &*first));
    }
  }
}

std::vector<int> existing_team_sizes() {
  std::set<int> sizes;
  if (starpu_cpu_worker_get_count() > 0) sizes.insert(1);
  for (unsigned team = 0; team < starpu_combined_worker_get_count(); ++team) {
    int size = 0;
    starpu_combined_worker_get_description(static_cast<int>(starpu_worker_get_count() + team),
                                           &size, nullptr);
    sizes.insert(size);
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace asterism::runtime
