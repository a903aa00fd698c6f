#include "runtime/machine/process.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace asterism::runtime {
namespace {

/// OpenMP's places, which it made from the cores that the process had at its start.
struct Places {
  std::vector<cpu_set_t> each;
  cpu_set_t all{};
};

Places& openmp_places() {
  static Places places = [] {
    Places found;
    for (int place = 0; place < omp_get_num_places(); ++place) {
      std::vector<int> numbers(static_cast<std::size_t>(omp_get_place_num_procs(place)));
      omp_get_place_proc_ids(place, numbers.data());
      cpu_set_t& set = found.each.emplace_back();
      for (const int number : numbers) CPU_SET(static_cast<std::size_t>(number), &set);
      CPU_OR(&found.all, &found.all, &set);
    }
    return found;
  }();
  return places;
}

// Returns the binding that the thread had, if that was OpenMP's.
std::optional<cpu_set_t> leave_openmp_place() {
  const Places& places = openmp_places();
  cpu_set_t own;
  if (places.each.empty() || sched_getaffinity(0, sizeof(own), &own) != 0 ||
      std::ranges::none_of(places.each,
                           [&](const cpu_set_t& set) { return CPU_EQUAL(&set, &own); }))
    return std::nullopt;
  sched_setaffinity(0, sizeof(places.all), &places.all);
  return own;
}

// The nearest ancestor that is Open MPI's launcher or its daemon. A script may stand in between.
std::optional<pid_t> find_open_mpi_launcher() {
  constexpr std::array names = {"mpirun",  "mpiexec", "orterun", "orted",
                                "prterun", "prted",   "prte"};
  for (pid_t ancestor = getppid(); ancestor > 1;) {
    std::ifstream status(fmt::format("/proc/{}/status", ancestor));
    std::string name;
    std::string word;
    status >> word >> name;
    if (std::ranges::any_of(names, [&](const char* each) { return name.starts_with(each); }))
      return ancestor;
    while (status >> word && word != "PPid:") {
    }
    if (!(status >> ancestor)) break;
  }
  return std::nullopt;
}

// Open MPI 4 hands its flags on as variables. Release 5 does not, so its command line is read too.
bool is_binding_wished(pid_t launcher) {
  std::vector<std::string> words;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("OMPI_MCA_") || text.starts_with("PRTE_MCA_")) words.emplace_back(text);
  }
  std::ifstream line(fmt::format("/proc/{}/cmdline", launcher));
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);

  constexpr std::array wishes = {
      "-bind-to",  "-cpu-set", "-cpu-list", "-cpus-per-",    "-rankfile",      "binding_policy",
      "_bind_to_", "_cpu_set", "_cpu_list", "cpus_per_rank", "rank_file_path", "_rankfile",
      "rankfile:", ":PE=",     ":pe=",      "PE-LIST=",      "pe-list="};
  return std::ranges::any_of(words, [&](const std::string& word) {
    return std::ranges::any_of(
        wishes, [&](const char* wish) { return word.find(wish) != std::string::npos; });
  });
}

}  // namespace

WithoutOpenMpBinding::WithoutOpenMpBinding() : binding_(leave_openmp_place()) {}

WithoutOpenMpBinding::~WithoutOpenMpBinding() {
  if (binding_) sched_setaffinity(0, sizeof(*binding_), &*binding_);
}

// Unless told otherwise, Open MPI binds each of one or two ranks to a single core, and each of more
// to a socket. The ranks would leave most of their nodes idle.
void undo_unasked_bindings() {
  leave_openmp_place();
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return;
  const std::optional<pid_t> launcher = find_open_mpi_launcher();
  cpu_set_t& all = openmp_places().all;
  if (launcher && !is_binding_wished(*launcher) &&
      sched_getaffinity(*launcher, sizeof(all), &all) == 0)
    sched_setaffinity(0, sizeof(all), &all);
}

}  // namespace asterism::runtime
