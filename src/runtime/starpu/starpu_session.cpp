#include "runtime/starpu/starpu_session.hpp"

#include <starpu.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

#include "base/fail.hpp"
#include "base/scoped_variables.hpp"
#include "runtime/cuda/gpu.hpp"
#include "runtime/machine/process.hpp"
#include "runtime/starpu/bus_model.hpp"

namespace asterism::runtime {
namespace {

using Setup = StarpuSession::Setup;

// StarPU counts pauses without a lock.
std::mutex pause_mutex;

// Workers spin, so a thread that shared a core with one would leave GPUs and other ranks waiting.
int cores_kept_free(const Host& host, int cores, int gpus) {
  constexpr int fewest_to_spare_one = 4;
  return (gpus > 0 || host.has_peers) && cores - gpus >= fewest_to_spare_one ? 1 : 0;
}

void give_gpus(const std::vector<ChosenGpu>& gpus, starpu_conf& conf, ScopedVariables& variables) {
  conf.ncuda = static_cast<int>(gpus.size());
  conf.use_explicit_workers_cuda_gpuid = gpus.empty() ? 0 : 1;
  // These two would overrule the choice, which has taken them into account.
  variables.set("STARPU_WORKERS_CUDAID", std::nullopt);
  variables.set("STARPU_LIMIT_CUDA_MEM", std::nullopt);
  for (std::size_t i = 0; i < STARPU_NMAXWORKERS && !gpus.empty(); ++i)
    conf.workers_cuda_gpuid[i] = static_cast<unsigned>(gpus[i % gpus.size()].number);
  for (const ChosenGpu& gpu : gpus) {
    variables.set(gpu_memory_variable(gpu.number), std::to_string(gpu.mebibytes));
    // StarPU takes memory for small arrays 32 MiB at a time, and would wait for such a block.
    constexpr int roomy = 1024;
    if (gpu.mebibytes < roomy) variables.set("STARPU_SUBALLOCATOR", "0");
  }
}

void choose_cores(const Setup& setup, starpu_conf& conf, ScopedVariables& variables) {
  conf.ncpus = count_cpu_workers(setup.options, setup.environment, setup.host, conf.ncuda);
  if (conf.ncpus <= std::max(conf.reserve_ncpus, 0) && conf.ncuda == 0) {
    fail_input("STARPU_NCPU and STARPU_RESERVE_NCPU leave no CPU worker, and there is no GPU");
  }
  if (setup.environment.is_set("STARPU_WORKERS_CPUID") ||
      setup.environment.is_set("STARPU_WORKERS_COREID")) {
    return;
  }
  // StarPU's own choice strays from an affinity mask that has gaps.
  const std::vector<unsigned>& cores = setup.host.cores;
  conf.use_explicit_workers_bindid = 1;
  for (std::size_t i = 0; i < STARPU_NMAXWORKERS; ++i) {
    conf.workers_bindid[i] = cores[i % cores.size()];
  }
  // Jobs that each take a part of the same cores would all bind to the first ones.
  const int taken = conf.ncpus + conf.ncuda;
  const int spare = static_cast<int>(cores.size()) - taken;
  if (spare != 0 &&
      spare != cores_kept_free(setup.host, static_cast<int>(cores.size()), conf.ncuda) &&
      !setup.environment.is_set("STARPU_WORKERS_NOBIND")) {
    variables.set("STARPU_WORKERS_NOBIND", "1");
  }
}

void choose_scheduler(const Setup& setup, starpu_conf& conf, ScopedVariables& variables) {
  const Environment& environment = setup.environment;
  // StarPU lets its variable overrule the configuration.
  variables.set("STARPU_SCHED", environment.scheduler);
  if (environment.scheduler == "pheft") {
    // StarPU would form a team for every node of the topology; form_teams() makes fewer.
    variables.set("STARPU_MAX_WORKERSIZE", "1");
    conf.single_combined_worker = 0;
  }
}

// StarPU counts these calls, and stops after as many shutdowns.
void init_starpu(starpu_conf* conf) {
  if (const int status = starpu_init(conf); status != 0)
    fail_run("StarPU did not start: {}", std::strerror(-status));
}

// Else the caller's thread, when it wakes, would wait out the time slice of a spinning worker.
unsigned yield_core(void* /*argument*/) {
  std::this_thread::yield();
  return 1;
}

void start_starpu(const Setup& setup, const GpuChoice& choice) {
  ScopedVariables variables;
  const auto conf = std::make_unique<starpu_conf>();
  starpu_conf_init(conf.get());
  conf->precedence_over_environment_variables = 1;
  conf->catch_signals = 0;
  conf->calibrate = 0;
  conf->bus_calibrate = 0;
  conf->nopencl = 0;
  conf->nhip = 0;
  give_gpus(choice.gpus, *conf, variables);
  choose_cores(setup, *conf, variables);
  choose_scheduler(setup, *conf, variables);

  const BusModel bus(setup.host, choice);
  variables.set("STARPU_PERF_MODEL_DIR", bus.folder());
  variables.set("STARPU_HOSTNAME", BusModel::host_name);
  // With the first two StarPU would not take those files, and it cuts the third up in place.
  for (const char* name : {"STARPU_HWLOC_INPUT", "STARPU_MPI_HOSTNAMES", "STARPU_PERF_MODEL_PATH"})
    variables.set(name, std::nullopt);
  // Every array lives in memory of our own, and the pipelines check this limit themselves.
  variables.set("STARPU_LIMIT_CPU_MEM", std::nullopt);
  if (!setup.options.verbose && !setup.environment.is_set("STARPU_SILENT")) {
    variables.set("STARPU_SILENT", "1");
  }

  init_starpu(conf.get());
  if (setup.environment.scheduler == "pheft") {
    form_teams(
        choose_team_sizes(static_cast<int>(starpu_cpu_worker_get_count()), setup.environment));
  }
}

Machine describe(const Setup& setup, const GpuChoice& choice) {
  Machine machine{.cpu_name = setup.host.cpu_name,
                  .simd = setup.host.simd,
                  .cpu_workers = static_cast<int>(starpu_cpu_worker_get_count()),
                  .team_sizes = existing_team_sizes(),
                  .gpus = {},
                  .scheduler = starpu_sched_ctx_get_sched_policy(0)->policy_name,
                  .warnings = choice.warnings,
                  .why_no_gpu = choice.absence};
  if (starpu_cuda_worker_get_count() == 0) return machine;

  const std::vector<VisibleGpu> visible = visible_gpus();
  for (int i = 0; i < static_cast<int>(starpu_cuda_worker_get_count()); ++i) {
    const int worker = starpu_worker_get_by_type(STARPU_CUDA_WORKER, i);
    const int device = starpu_worker_get_devid(worker);
    if (!machine.gpus.empty() && machine.gpus.back().device_number == device) continue;
    const unsigned node = starpu_worker_get_memory_node(static_cast<unsigned>(worker));
    machine.gpus.push_back({device, visible.at(static_cast<std::size_t>(device)).name,
                            static_cast<std::size_t>(starpu_memory_get_total(node)),
                            1e6 * starpu_transfer_bandwidth(STARPU_MAIN_RAM, node),
                            choice.start_seconds});
  }
  return machine;
}

}  // namespace

int count_cpu_workers(const RuntimeOptions& options, const Environment& environment,
                      const Host& host, int gpus) {
  // Each GPU needs a core to drive it. Workers beyond the cores would only slow the others.
  const int available = std::max(1, host.usable_cores - gpus);
  const int granted = host.granted_cores ? std::min(host.granted_cores->first, host.usable_cores)
                                         : host.usable_cores;
  const int usual = std::max(1, granted - gpus) - cores_kept_free(host, granted, gpus);
  const int wanted = options.cpu_workers > 0 ? std::min(options.cpu_workers, available)
                                             : environment.cpu_workers.value_or(usual);
  return std::min(wanted, STARPU_MAXCPUS);
}

struct StarpuSession::Running {
  explicit Running(const Setup& setup) : is_the_hosts(starpu_is_initialized() != 0) {
    if (is_the_hosts) {
      init_starpu(nullptr);
    } else {
      choice = setup.choose_gpus();
      start_starpu(setup, choice);
      if (starpu_worker_get_count() >= setup.host.cores.size())
        idle_hook = starpu_idle_hook_register(yield_core, nullptr);
    }
    profiling = starpu_profiling_status_get();
    if (profiling != STARPU_PROFILING_ENABLE) starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
    if (!is_the_hosts) pause_workers();
  }

  ~Running() {
    if (!is_the_hosts) resume_workers();
    if (profiling != STARPU_PROFILING_ENABLE) starpu_profiling_status_set(profiling);
    if (idle_hook >= 0) starpu_idle_hook_deregister(idle_hook);
    starpu_shutdown();
  }

  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  GpuChoice choice;
  bool is_the_hosts;
  int profiling;
  int idle_hook = -1;
};

// All the Runtimes of a process share one StarPU. The lock keeps a start from meeting a shutdown.
std::shared_ptr<StarpuSession::Running> StarpuSession::join(const Setup& setup) {
  static std::mutex mutex;
  // Not owned by a static, which would shut StarPU down while the process exits.
  static Running* running = nullptr;
  static int users = 0;
  const std::lock_guard lock(mutex);
  if (starpu_is_initialized() != 0 &&
      (setup.options.cpu_workers > 0 || !setup.options.gpus.empty() || !setup.options.use_gpus))
    fail_input(
        "workers or GPUs were chosen, but StarPU is already running in this process with its own");
  if (starpu_is_initialized() != 0 && !setup.options.scheduler.empty() &&
      setup.options.scheduler != starpu_sched_ctx_get_sched_policy(0)->policy_name)
    fail_input(
        "a scheduler was chosen, but StarPU is already running in this process with another");
  if (users == 0) running = new Running(setup);
  ++users;
  return {running, [](Running* shared) {
            const std::lock_guard leaving(mutex);
            if (--users == 0) delete shared;
          }};
}

StarpuSession::StarpuSession(const Setup& setup)
    : running_(join(setup)),
      machine_(describe(setup, running_->choice)),
      cuda_workers_(starpu_worker_get_count()) {
  const std::vector<int>& sizes = machine_.team_sizes;
  const std::optional<int> forced = setup.environment.overrides.team_size;
  if (forced && !sizes.empty() && std::find(sizes.begin(), sizes.end(), *forced) == sizes.end()) {
    fail_input(
        "ASTERISM_TEAM_SIZE is {}, but the scheduler {} forms no such team of {} CPU workers",
        *forced, machine_.scheduler, machine_.cpu_workers);
  }
}

CudaWorker& StarpuSession::cuda_worker(int worker_id) {
  std::shared_ptr<CudaWorker>& worker = cuda_workers_.at(static_cast<std::size_t>(worker_id));
  if (!worker) worker = make_cuda_worker(worker_id);
  return *worker;
}

bool is_starpu_running() { return starpu_is_initialized() != 0; }

void pause_workers() {
  const std::lock_guard lock(pause_mutex);
  starpu_pause();
}

void resume_workers() {
  // A stream that its parent made may end in a forked child.
  if (is_forked_child()) return;
  const std::lock_guard lock(pause_mutex);
  starpu_resume();
}

}  // namespace asterism::runtime
