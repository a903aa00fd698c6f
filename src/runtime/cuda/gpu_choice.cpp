#include "runtime/cuda/gpu_choice.hpp"

#include <fmt/ranges.h>
#include <starpu.h>

#include <algorithm>
#include <chrono>
#include <sstream>
#include <variant>

#include "base/fail.hpp"
#include "base/host_device.hpp"
#include "runtime/mpi/communicator.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::runtime {
namespace {

const std::vector<int>& demanded_gpus(const RuntimeOptions& options,
                                      const Environment& environment) {
  return options.gpus.empty() ? environment.gpu_numbers : options.gpus;
}

// STARPU_NCUDA does not count against the GPUs that the options name.
std::size_t most_gpus(const RuntimeOptions& options, const Environment& environment) {
  if (!options.use_gpus || environment.overrides.device == DeviceKind::cpu) return 0;
  return static_cast<std::size_t>(
      options.gpus.empty() ? environment.gpus.value_or(STARPU_MAXCUDADEVS) : STARPU_MAXCUDADEVS);
}

std::vector<VisibleGpu> list_candidates(const RuntimeOptions& options,
                                        const Environment& environment) {
  if (most_gpus(options, environment) == 0) return {};
  std::vector<VisibleGpu> gpus = visible_gpus();
  const std::vector<int>& demanded = demanded_gpus(options, environment);
  const auto place = [&](const VisibleGpu& gpu) { return std::ranges::find(demanded, gpu.number); };
  std::erase_if(gpus, [&](const VisibleGpu& gpu) {
    return gpu.number >= STARPU_MAXCUDADEVS || (!demanded.empty() && place(gpu) == demanded.end());
  });
  std::ranges::stable_sort(gpus, {}, place);
  return gpus;
}

// Of the calling thread's device. It is measured once for each card and slot.
BusSpeed find_bus_speed(const VisibleGpu& gpu, const Host& host, const CacheFolder& cache) {
  const std::string name =
      "bus/" + hardware_key(fmt::format("{} slot {} {}", gpu.name, gpu.pci_bus, host.cpu_name));
  BusSpeed speed;
  auto& [to_gpu, to_host, latency] = speed;
  std::istringstream stored(cache.read(name).value_or(""));
  stored.imbue(std::locale::classic());
  if (stored >> to_gpu >> to_host >> latency) return speed;
  const std::optional<BusSpeed> measured = measure_bus();
  speed = measured.value_or(BusSpeed());
  if (measured) cache.write(name, fmt::format("{} {} {}\n", to_gpu, to_host, latency));
  return speed;
}

// StarPU would count on nine tenths of the whole GPU, and wait for what another process holds.
// Returns the fault if the GPU cannot be used.
std::variant<ChosenGpu, std::string> try_gpu(const VisibleGpu& gpu, int sharers,
                                             const Environment& environment, const Host& host,
                                             const CacheFolder& cache) {
  // In MiB.
  constexpr double for_context = 512;
  constexpr double for_kernels_and_plans = 256;
  constexpr double fewest_for_arrays = 128;
  if (std::optional<std::string> fault = load_cufft(environment.cufft_folder)) return *fault;
  if (std::optional<std::string> fault = open_gpu(gpu.number)) return *fault;
  const auto free = static_cast<double>(free_gpu_memory() >> 20U);
  double room = free - std::max(0.1 * free, for_kernels_and_plans);
  if (room < fewest_for_arrays)
    return fmt::format("out of memory: {:.0f} of its {} MiB are free", free, gpu.memory >> 20U);
  if (sharers > 1) room = std::max(room / sharers - for_context, room / sharers / 2);
  return ChosenGpu{gpu.number,
                   std::min(static_cast<int>(room), environment.memory_of_gpu(gpu.number)),
                   find_bus_speed(gpu, host, cache)};
}

void check_numbers(const std::vector<int>& demanded, const GpuCount& count) {
  const int usable = std::min(count.count, STARPU_MAXCUDADEVS);
  for (const int number : demanded) {
    if (number >= 0 && number < usable) continue;
    if (count.has_driver)
      fail_run("GPU {} was asked for, but CUDA did not start: {}", number, count.fault);
    fail_input("GPU {} was asked for, but this process sees {} GPUs", number, usable);
  }
}

}  // namespace

GpuChoice choose_no_gpu() {
#ifdef STARPU_SKIPS_UNUSED_CUDA
  return {};
#else
  return {count_gpus().count};
#endif
}

bool leaves_gpus_open(const RuntimeOptions& options, const Environment& environment) {
  return built_with_cuda && most_gpus(options, environment) > 0 && !environment.gpus &&
         demanded_gpus(options, environment).empty() && !environment.overrides.device &&
         (options.cpu_workers > 0 || environment.cpu_workers != 0);
}

GpuChoice choose_gpus(const RuntimeOptions& options, const Environment& environment,
                      const Host& host, const CacheFolder& cache) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<int>& demanded = demanded_gpus(options, environment);
  const std::size_t most = most_gpus(options, environment);
  const bool counts = most > 0 || !options.gpus.empty();
  const GpuCount count = counts ? count_gpus() : GpuCount();
  if (counts) check_numbers(demanded, count);

  GpuChoice choice{count.count};
  std::vector<std::string> faults;
  const auto leave_out = [&](const VisibleGpu& gpu, const std::string& fault) {
    faults.push_back(fmt::format("GPU {} ({}) cannot be used: {}", gpu.number, gpu.name, fault));
    if (!demanded.empty()) fail_run("{}", faults.back());
  };
  if (most > 0 && count.has_driver) faults.push_back("no GPU can be used: " + count.fault);
  if (most > 0 && !count.has_driver) choice.absence = count.fault;

  std::vector<VisibleGpu> candidates = list_candidates(options, environment);
  std::erase_if(candidates, [&](const VisibleGpu& gpu) {
    if (!gpu.fault.empty()) leave_out(gpu, gpu.fault);
    return !gpu.fault.empty();
  });
  const int sharers =
      divide_up(host.of_gpus.count, std::max(1, static_cast<int>(candidates.size())));
  candidates = portion_of(candidates, host.of_gpus);

  // Opening a GPU is slow, so all that are still wanted are tried at once.
  for (std::span rest(candidates); !rest.empty() && choice.gpus.size() < most;) {
    const std::span tried = rest.first(std::min(rest.size(), most - choice.gpus.size()));
    rest = rest.subspan(tried.size());
    std::vector<std::future<std::variant<ChosenGpu, std::string>>> trials;
    for (const VisibleGpu& gpu : tried) {
      trials.push_back(std::async(std::launch::async,
                                  [&] { return try_gpu(gpu, sharers, environment, host, cache); }));
    }
    for (std::size_t i = 0; i < tried.size(); ++i) {
      const auto outcome = trials[i].get();
      if (const auto* fault = std::get_if<std::string>(&outcome)) {
        leave_out(tried[i], *fault);
      } else {
        choice.gpus.push_back(std::get<ChosenGpu>(outcome));
      }
    }
  }

  const bool needs_a_gpu = environment.overrides.device == DeviceKind::cuda ||
                           (environment.cpu_workers == 0 && options.cpu_workers == 0);
  if (choice.gpus.empty() && needs_a_gpu && !faults.empty())
    fail_run("{}", fmt::join(faults, "; "));
  if (choice.gpus.empty() && environment.overrides.device == DeviceKind::cuda)
    fail_input("{} is 'cuda', but this process has no GPU to use",
               options.device ? "`device`" : "ASTERISM_DEVICE");
  choice.warnings = std::move(faults);
  if (choice.gpus.empty()) choice.visible = choose_no_gpu().visible;
  choice.start_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return choice;
}

// Slurm numbers each task's devices from 0, so neither numbers nor CUDA_VISIBLE_DEVICES would do.
std::string name_candidate_gpus(const RuntimeOptions& options, const Environment& environment) {
  std::string names;
  for (const VisibleGpu& gpu : list_candidates(options, environment))
    names += fmt::format("{} {}\n", gpu.name, gpu.uuid);
  return names;
}

}  // namespace asterism::runtime
