#include "runtime/starpu/bus_model.hpp"

#include <fmt/ranges.h>
#include <starpu_config.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/fail.hpp"

namespace asterism::runtime {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_temporary(const fs::path& folder) {
  fail_run("cannot write in {}: {}; set TMPDIR to another folder", folder.string(),
           std::strerror(errno));
}

// Whole numbers only, because StarPU reads them in the host program's locale.
template <class Entry>
std::string format_matrix(Entry entry) {
  std::string text;
  for (int from = 0; from < STARPU_MAXNODES; ++from) {
    for (int to = 0; to < STARPU_MAXNODES; ++to)
      text += fmt::format("{}\t", from == to ? 0 : entry(from, to));
    text += '\n';
  }
  return text;
}

}  // namespace

BusModel::BusModel() {
  const char* wish = std::getenv("TMPDIR");
  const fs::path parent = wish != nullptr && *wish != '\0' ? wish : "/tmp";
  std::string pattern = parent / "asterism-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail_temporary(parent);
  folder_ = pattern;
}

BusModel::~BusModel() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

BusModel::BusModel(const Host& host, const GpuChoice& choice) : BusModel() {
  // StarPU numbers the NUMA nodes first, and then every GPU that it sees.
  const int numa_nodes = std::clamp(host.all_numa_nodes, 1, STARPU_MAXNUMANODES);
  const int gpus = std::min(choice.visible, STARPU_MAXCUDADEVS);
  const auto speed_of = [&](int node) {
    const auto found = std::ranges::find(choice.gpus, node - numa_nodes, &ChosenGpu::number);
    return found != choice.gpus.end() ? found->bus : BusSpeed();
  };
  write("bandwidth", format_matrix([&](int from, int to) {
          const int out = speed_of(from).to_host_megabytes_per_second;
          const int in = speed_of(to).to_gpu_megabytes_per_second;
          return from < numa_nodes ? in : to < numa_nodes ? out : std::min(in, out);
        }));
  write("latency", format_matrix([&](int from, int to) {
          return speed_of(std::max(from, to)).latency_microseconds;
        }));

  // It orders the NUMA nodes for each GPU, but only for workers whose cores we do not choose.
  std::string affinity = "# GPU\tNUMA0\n";
  for (int gpu = 0; gpu < gpus; ++gpu) {
    affinity += fmt::format("{}\t", gpu);
    for (int node = 0; node < numa_nodes; ++node) affinity += fmt::format("{}\t", node);
    affinity += '\n';
  }
  write("affinity", affinity);
  // These two are for a simulator, and only have to exist.
  write("platform.xml", "");
  write("platform.v4.xml", "");
  // The counts of cores and of each kind of memory. StarPU measures if one differs or is missing.
  constexpr std::array<int, 12> other_kinds{};
  write("config", fmt::format("{}\n{}\n{}\n{}\n", host.all_cores, numa_nodes, gpus,
                              fmt::join(other_kinds, "\n")));
}

void BusModel::write(std::string_view ending, std::string_view text) const {
  std::error_code reported_below;
  fs::create_directory(folder() / "bus", reported_below);
  std::ofstream file(folder() / fmt::format("bus/{}.{}", host_name, ending));
  if (!(file << text << std::flush)) fail_temporary(folder().parent_path());
}

}  // namespace asterism::runtime
