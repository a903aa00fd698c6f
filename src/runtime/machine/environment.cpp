#include "runtime/machine/environment.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/fail.hpp"

namespace asterism::runtime {
namespace {

using std::string_view;

constexpr std::array<string_view, 10> schedulers = {"pheft", "peager", "dmdas", "dmdar", "dmda",
                                                    "dm",    "lws",    "ws",    "eager", "prio"};

// How the names of StarPU's whole-number variables begin, after "STARPU_".
constexpr auto counted_prefixes = std::to_array<string_view>(
    {"BACKOFF_",     "BUS_CALIBRATE",  "CALIBRATE",      "CATCH_SIGNALS", "CHECK_",
     "CODELET_PROF", "CUDA_ONLY_",     "CUDA_PIPELINE",  "CUDA_THREAD_",  "DATA_LOCALITY",
     "DISABLE_",     "DISK_SWAP_SIZE", "DISPLAY_",       "ENABLE_",       "ENERGY_PROFILING",
     "EXPECTED_",    "FXT_TRACE",      "GLOBAL_ARBITER", "HISTORY_MAX",   "LIMIT_",
     "MAIN_THREAD_", "MAX_",           "MEMORY_STATS",   "MINIMUM_",      "MIN_",
     "MPI_CACHE",    "MPI_COOP_",      "MPI_DRIVER_",    "MPI_GPUDIRECT", "MPI_MEM_",
     "MPI_N",        "MPI_PRIO",       "MPI_PSM2",       "MPI_STATS",     "MPI_THREAD_",
     "NCPU",         "NCUDA",          "NHIP",           "NOPENCL",       "NTHREADS_",
     "NWORKER_",     "PERF_MODEL_HOM", "PREFETCH",       "PROFILING",     "RAND_SEED",
     "RESERVE_NCPU", "SILENT",         "SINGLE_",        "STATS",         "SUBALLOCATOR",
     "SYNTHESIZE_",  "TARGET_",        "TASK_",          "USE_NUMA",      "WATCHDOG_",
     "WORKERS_GET",  "WORKERS_NOBIND", "WORKER_TREE"});

constexpr std::array<string_view, 2> counted_names = {"STARPU_BUS_STATS", "STARPU_WORKER_STATS"};
constexpr std::array<string_view, 4> real_names = {"STARPU_SCHED_ALPHA", "STARPU_SCHED_BETA",
                                                   "STARPU_SCHED_GAMMA", "STARPU_IDLE_POWER"};
constexpr std::array<string_view, 3> list_names = {"STARPU_WORKERS_CPUID", "STARPU_WORKERS_COREID",
                                                   "STARPU_WORKERS_CUDAID"};

template <class Names>
bool contains(const Names& names, string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

template <class T>
std::optional<T> to_number(string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

int to_count(string_view name, string_view text, int least = 0,
             int most = std::numeric_limits<int>::max()) {
  const std::optional<int> value = to_number<int>(text);
  if (value && *value >= least && *value <= most) return *value;
  if (most == std::numeric_limits<int>::max()) {
    fail_input("{} is '{}'; expected a whole number of at least {}", name, text, least);
  }
  fail_input("{} is '{}'; expected a whole number from {} to {}", name, text, least, most);
}

void check_form(string_view name, string_view value) {
  constexpr string_view starpu = "STARPU_";
  if (!name.starts_with(starpu)) return;
  const auto begins_name = [&](string_view prefix) {
    return name.substr(starpu.size()).starts_with(prefix);
  };
  if (contains(counted_names, name) || std::ranges::any_of(counted_prefixes, begins_name)) {
    to_count(name, value);
  } else if (contains(real_names, name)) {
    const double number = to_number<double>(value).value_or(-1);
    if (!std::isfinite(number) || number < 0) {
      fail_input("{} is '{}'; expected a number of at least 0", name, value);
    }
  } else if (contains(list_names, name)) {
    if (value.find_first_of("0123456789") != 0 ||
        value.find_first_not_of("0123456789,- ") != string_view::npos) {
      fail_input("{} is '{}'; expected a list such as '0 1 4-7'", name, value);
    }
  }
}

// From a list such as "0 1 4-7", whose form has been checked.
std::vector<int> to_numbers(string_view name, string_view text) {
  constexpr int most = 1023;
  std::vector<int> numbers;
  while (!text.empty()) {
    const string_view word = text.substr(0, text.find_first_of(", "));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word.empty()) continue;
    const std::size_t dash = word.find('-');
    const int first = to_count(name, word.substr(0, dash), 0, most);
    const int last =
        dash == string_view::npos ? first : to_count(name, word.substr(dash + 1), first, most);
    for (int number = first; number <= last; ++number) numbers.push_back(number);
  }
  return numbers;
}

template <class Choice>
std::optional<Choice> to_choice(string_view name, string_view text, Choice first, Choice second) {
  if (text == name_of(first)) return first;
  if (text == name_of(second)) return second;
  if (text == "auto") return std::nullopt;
  fail_input("{} is '{}'; expected auto, {} or {}", name, text, name_of(first), name_of(second));
}

string_view to_scheduler(string_view name, string_view text) {
  if (contains(schedulers, text)) return text;
  fail_input("{} is '{}'; expected one of {}", name, text, fmt::join(schedulers, ", "));
}

void apply(string_view name, string_view value, Environment& environment) {
  PlacementOverrides& overrides = environment.overrides;
  if (name == "STARPU_SCHED") {
    environment.scheduler = to_scheduler(name, value);
  } else if (name == "STARPU_NCPU" || name == "STARPU_NCPUS") {
    environment.cpu_workers = to_count(name, value);
  } else if (name == "STARPU_NCUDA") {
    environment.gpus = to_count(name, value);
  } else if (name == "STARPU_NTHREADS_PER_CORE") {
    environment.threads_per_core = to_count(name, value, 1);
  } else if (name == "STARPU_MIN_WORKERSIZE") {
    environment.smallest_team = to_count(name, value, 1);
  } else if (name == "STARPU_MAX_WORKERSIZE") {
    environment.largest_team = to_count(name, value, 1);
  } else if (name == "STARPU_SYNTHESIZE_ARITY_COMBINED_WORKER") {
    to_count(name, value, 2);
  } else if (name == "STARPU_NWORKER_PER_CUDA" || name == "STARPU_CALIBRATE_MINIMUM" ||
             name.starts_with("STARPU_LIMIT_CUDA_")) {
    to_count(name, value, 1);
  } else if (name == "STARPU_WORKERS_CUDAID") {
    environment.gpu_numbers = to_numbers(name, value);
  } else if (name == "STARPU_LIMIT_CPU_MEM") {
    environment.host_memory = static_cast<std::size_t>(to_count(name, value, 1)) << 20U;
  } else if (name == "STARPU_CALIBRATE") {
    constexpr std::array modes = {ModelUpdate::frozen, ModelUpdate::refine, ModelUpdate::discard};
    environment.model_update = modes.at(static_cast<std::size_t>(to_count(name, value, 0, 2)));
  } else if (name == "ASTERISM_CPU_VARIANT") {
    overrides.variant = to_choice(name, value, Variant::lookup, Variant::dynamic);
  } else if (name == "ASTERISM_DEVICE") {
    overrides.device = to_choice(name, value, DeviceKind::cpu, DeviceKind::cuda);
  } else if (name == "ASTERISM_SLABS") {
    environment.slab_filling = to_choice(name, value, SlabFilling::passes, SlabFilling::split);
  } else if (name == "ASTERISM_CUFFT_DIR") {
    environment.cufft_folder = value;
  } else if (name == "ASTERISM_TEAM_SIZE" && value != "auto") {
    overrides.team_size = to_count(name, value, 1);
  }
}

std::filesystem::path find_model_folder() {
  const auto folder = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (auto chosen = folder("STARPU_PERF_MODEL_DIR"); !chosen.empty()) return chosen;
  if (auto cache = folder("XDG_CACHE_HOME"); !cache.empty()) return cache / "asterism/models";
  if (auto home = folder("HOME"); !home.empty()) return home / ".cache/asterism/models";
  return {};
}

}  // namespace

long count_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::max(std::strtol(text, nullptr, 10), 0L) : 0;
}

std::string gpu_memory_variable(int number) {
  return fmt::format("STARPU_LIMIT_CUDA_{}_MEM", number);
}

int Environment::memory_of_gpu(int number) const {
  int limit = std::numeric_limits<int>::max();
  for (const auto& [name, value] : variables) {
    if (name == "STARPU_LIMIT_CUDA_MEM" || name == gpu_memory_variable(number))
      limit = std::min(limit, to_count(name, value));
  }
  return limit;
}

Environment read_environment(const RuntimeOptions& options) {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const string_view text = *entry;
    if (!text.starts_with("STARPU_") && !text.starts_with("ASTERISM_")) continue;
    const std::size_t equals = text.find('=');
    environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  for (const auto& [name, value] : environment.variables) {
    check_form(name, value);
    apply(name, value, environment);
  }
  if (environment.smallest_team && environment.largest_team &&
      *environment.smallest_team > *environment.largest_team) {
    fail_input("STARPU_MIN_WORKERSIZE is {}, above STARPU_MAX_WORKERSIZE, which is {}",
               *environment.smallest_team, *environment.largest_team);
  }
  environment.model_folder =
      options.cache_folder.empty() ? find_model_folder() : options.cache_folder;
  if (!options.scheduler.empty())
    environment.scheduler = to_scheduler("`scheduler`", options.scheduler);
  if (!options.cufft_folder.empty()) environment.cufft_folder = options.cufft_folder;
  if (options.device) environment.overrides.device = options.device;
  if (options.memory_limit) environment.host_memory = options.memory_limit;
  return environment;
}

}  // namespace asterism::runtime
