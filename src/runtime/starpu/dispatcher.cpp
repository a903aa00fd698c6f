#include "runtime/starpu/dispatcher.hpp"

#include <starpu.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "base/fail.hpp"
#include "runtime/models/forecast.hpp"
#include "runtime/starpu/gpu_shortage.hpp"

namespace asterism::runtime {
namespace {

constexpr std::size_t most_arrays = 1024;
constexpr double microseconds = 1e6;
// StarPU refuses a task that no single worker can run, so those are priced out instead.
constexpr double prohibitive_seconds = 1e6;

// A submitted task and what its workers share.
struct SubmittedTask : Submission {
  StarpuSession& session;
  std::vector<bool> gpu_allowed;
  bool cpu_allowed = true;
  Team::Shared team{};
  TaskRecord record{};

  [[nodiscard]] Variant variant(DeviceKind device, unsigned implementation) const {
    if (!task->codelet.has_variants) return Variant::none;
    if (device == DeviceKind::cuda) return Variant::dynamic;
    return overrides.variant.value_or(implementation == 0 ? Variant::dynamic : Variant::lookup);
  }
};

SubmittedTask& submitted_of(const starpu_task* task) {
  return *static_cast<SubmittedTask*>(task->cl_arg);
}

int gpu_of(const SubmittedTask& submitted, int worker) {
  return submitted.session.machine().gpu_index(starpu_worker_get_devid(worker));
}

template <class Body>
void run_guarded(SubmittedTask& submitted, const Placement& placement, Body&& body) noexcept {
  try {
    {
      const std::lock_guard lock(submitted.team.mutex);
      submitted.record.workers.push_back(starpu_worker_get_id());
      submitted.record.placement = placement;
      submitted.record.placement.team_size = static_cast<int>(submitted.record.workers.size());
    }
    if (!submitted.listener.has_failed()) body();
  } catch (...) {
    submitted.listener.task_failed(std::current_exception());
  }
}

void run_on_cpu(void** interfaces, SubmittedTask& submitted, unsigned implementation, int rank,
                int size) {
  const Variant variant = submitted.variant(DeviceKind::cpu, implementation);
  run_guarded(submitted, {.device = DeviceKind::cpu, .variant = variant}, [&] {
    submitted.task->run(CpuContext{TaskBuffers(submitted.task->accesses, interfaces),
                                   Team(rank, size, submitted.team), variant});
  });
}

template <unsigned implementation>
void cpu_entry(void** interfaces, void* argument) {
  SubmittedTask& submitted = *static_cast<SubmittedTask*>(argument);
  const int size = starpu_combined_worker_get_size();
  run_on_cpu(interfaces, submitted, implementation, starpu_combined_worker_get_rank(), size);
  // pheft hears of a team's end from one member only. It would take the others for busy until the
  // predicted end, and give the next tasks to that one alone.
  if (size > 1 && submitted.session.machine().scheduler == "pheft") {
    starpu_sched_ctx_get_sched_policy(0)->post_exec_hook(starpu_task_get_current(), 0);
  }
}

// Without CPU workers, the thread that drives a GPU does what the GPU cannot.
void driver_thread_entry(void** interfaces, void* argument) {
  run_on_cpu(interfaces, *static_cast<SubmittedTask*>(argument), 0, 0, 1);
}

void cuda_entry(void** interfaces, void* argument) {
  SubmittedTask& submitted = *static_cast<SubmittedTask*>(argument);
  const int worker = starpu_worker_get_id();
  const Placement placement{DeviceKind::cuda, gpu_of(submitted, worker), 1,
                            submitted.variant(DeviceKind::cuda, 0)};
  run_guarded(submitted, placement, [&] {
    submitted.task->run(CudaContext{TaskBuffers(submitted.task->accesses, interfaces),
                                    submitted.session.cuda_worker(worker)});
  });
}

int can_execute(unsigned worker_id, starpu_task* task, unsigned implementation) {
  const SubmittedTask& submitted = submitted_of(task);
  const PlacementOverrides& overrides = submitted.overrides;
  const auto worker = static_cast<int>(worker_id);
  const bool is_team = starpu_worker_is_combined_worker(worker) != 0;
  if (!is_team && starpu_worker_get_type(worker) == STARPU_CUDA_WORKER) {
    return submitted.gpu_allowed[static_cast<std::size_t>(gpu_of(submitted, worker))] ? 1 : 0;
  }
  // A forced variant runs as implementation 0, the only one that some policies know.
  if (!submitted.cpu_allowed || (overrides.variant && implementation != 0)) return 0;
  if (!is_team || !overrides.team_size) return 1;
  int size = 0;
  starpu_combined_worker_get_description(worker, &size, nullptr);
  return size == *overrides.team_size ? 1 : 0;
}

// The policy's idea of when each core is free is poor behind tasks without a model. It must not
// lead a long one onto a single core, where it would hold up every team that needs that core.
double guess_seconds(const SubmittedTask& submitted, const Placement& placement) {
  constexpr double gathering_seconds = 1e-4;
  const double alone = submitted.task->work * nominal_seconds_per_byte;
  const std::vector<int>& sizes = submitted.session.machine().team_sizes;
  if (placement.team_size > 1) return gathering_seconds + alone / placement.team_size;
  const bool needs_team = placement.device == DeviceKind::cpu && sizes.size() > 1 &&
                          !submitted.overrides.team_size && alone > 4 * gathering_seconds;
  return needs_team ? prohibitive_seconds : alone;
}

double predict(starpu_task* task, starpu_perfmodel_arch* architecture, unsigned implementation) {
  const SubmittedTask& submitted = submitted_of(task);
  const starpu_perfmodel_device& device = architecture->devices[0];
  Placement placement;
  if (device.type == STARPU_CUDA_WORKER) {
    placement.device = DeviceKind::cuda;
    placement.gpu = submitted.session.machine().gpu_index(device.devid);
  } else {
    placement.team_size = device.ncores;
    if (submitted.overrides.team_size.value_or(device.ncores) != device.ncores) {
      return prohibitive_seconds * microseconds;
    }
  }
  placement.variant = submitted.variant(placement.device, implementation);

  const auto found = submitted.predictions.find(placement);
  const double work = submitted.task->work;
  const double seconds = found != submitted.predictions.end() ? found->second.predict(work)
                                                              : guess_seconds(submitted, placement);
  // StarPU takes a prediction of zero for a missing one.
  return std::max(1.0, (seconds + submitted.penalty.on(placement.device)) * microseconds);
}

void task_ended(void* argument) {
  const std::unique_ptr<SubmittedTask> submitted(static_cast<SubmittedTask*>(argument));
  if (starpu_profiling_task_info* times = starpu_task_get_current()->profiling_info) {
    submitted->record.start = starpu_timing_timespec_to_us(&times->start_time) / microseconds;
    submitted->record.end = starpu_timing_timespec_to_us(&times->end_time) / microseconds;
  }
  if (const auto curve = submitted->predictions.find(submitted->record.placement);
      curve != submitted->predictions.end())
    submitted->record.predicted_seconds = curve->second.predict(submitted->task->work);
  submitted->listener.task_ended(*submitted->task, submitted->group, submitted->record);
}

starpu_data_access_mode starpu_mode(Mode mode) {
  if (mode == Mode::read) return STARPU_R;
  if (mode == Mode::write) return STARPU_W;
  if (mode == Mode::update) return STARPU_RW;
  return static_cast<starpu_data_access_mode>(STARPU_RW | STARPU_COMMUTE);
}

void attach_arrays(const std::vector<Access>& accesses, starpu_task& task) {
  task.nbuffers = static_cast<int>(accesses.size());
  starpu_data_handle_t* handles = task.handles;
  starpu_data_access_mode* modes = task.modes;
  if (accesses.size() > STARPU_NMAXBUFS) {
    // StarPU frees these with the task.
    handles = task.dyn_handles =
        static_cast<starpu_data_handle_t*>(std::calloc(accesses.size(), sizeof(void*)));
    modes = task.dyn_modes = static_cast<starpu_data_access_mode*>(
        std::calloc(accesses.size(), sizeof(starpu_data_access_mode)));
  }
  for (const Access& access : accesses) {
    *handles++ = access.handle->starpu();
    *modes++ = starpu_mode(access.mode);
  }
}

std::vector<bool> gpus_allowed(const AnyTask& task, const Machine& machine,
                               const PlacementOverrides& overrides) {
  std::size_t bytes = 0;
  for (const Access& access : task.accesses) bytes += access.handle->bytes();
  std::vector<bool> allowed;
  for (int gpu = 0; const Gpu& candidate : machine.gpus) {
    // A task may fill half of a GPU, because the next one is fetched while it runs.
    allowed.push_back(task.codelet.has_cuda && overrides.device != DeviceKind::cpu &&
                      overrides.gpu.value_or(gpu) == gpu &&
                      !is_short_of_memory(candidate.device_number) &&
                      bytes <= candidate.memory / 2);
    ++gpu;
  }
  return allowed;
}

struct Registered {
  std::string name;
  starpu_perfmodel model{};
  starpu_codelet anywhere{};
  starpu_codelet on_driver_thread{};
  std::array<int, most_arrays> in_host_memory{};

  explicit Registered(const Codelet& codelet) : name(codelet.name) {
    model.type = STARPU_PER_ARCH;
    model.symbol = name.c_str();
    model.arch_cost_function = predict;

    for (starpu_codelet* each : {&anywhere, &on_driver_thread}) {
      starpu_codelet_init(each);
      each->name = name.c_str();
      each->model = &model;
      each->nbuffers = STARPU_VARIABLE_NBUFFERS;
      each->cuda_flags[0] = STARPU_CUDA_ASYNC;
    }
    anywhere.type = STARPU_SPMD;
    anywhere.max_parallelism = INT_MAX;
    anywhere.can_execute = can_execute;
    anywhere.cpu_funcs[0] = cpu_entry<0>;
    if (codelet.has_variants) anywhere.cpu_funcs[1] = cpu_entry<1>;
    if (codelet.has_cuda) anywhere.cuda_funcs[0] = cuda_entry;

    in_host_memory.fill(STARPU_MAIN_RAM);
    on_driver_thread.cuda_funcs[0] = driver_thread_entry;
    on_driver_thread.specific_nodes = 1;
    on_driver_thread.dyn_nodes = in_host_memory.data();
  }
};

// StarPU reads these until it shuts down, which a host may do at any later time.
Registered& registered(const Codelet& codelet) {
  static std::mutex mutex;
  static auto* const codelets = new std::map<const Codelet*, Registered>;
  const std::lock_guard lock(mutex);
  return codelets->try_emplace(&codelet, codelet).first->second;
}

}  // namespace

void dispatch(StarpuSession& session, Submission submission) {
  const AnyTask& description = *submission.task;
  if (description.accesses.size() > most_arrays) {
    fail_run("a {} task has {} arrays; the most is {}", description.codelet.name,
             description.accesses.size(), most_arrays);
  }
  const Machine& machine = session.machine();
  std::vector<bool> allowed = gpus_allowed(description, machine, submission.overrides);
  const bool fits_a_gpu = std::find(allowed.begin(), allowed.end(), true) != allowed.end();
  const bool cpu_allowed = !fits_a_gpu || submission.overrides.device != DeviceKind::cuda;
  Registered& codelets = registered(description.codelet);

  starpu_task* task = starpu_task_create();
  task->cl =
      fits_a_gpu || machine.cpu_workers > 0 ? &codelets.anywhere : &codelets.on_driver_thread;
  attach_arrays(description.accesses, *task);
  // Or a GPU would wait for the input of a later batch while it has these to do. Teams could
  // deadlock if their tasks differed in priority.
  if (!cpu_allowed && description.accumulates()) task->priority = 1;
  auto* submitted =
      new SubmittedTask{{std::move(submission)}, session, std::move(allowed), cpu_allowed};
  task->cl_arg = submitted;
  task->callback_func = task_ended;
  task->callback_arg = submitted;
  if (const int status = starpu_task_submit(task); status != 0) {
    const std::unique_ptr<SubmittedTask> refused(submitted);
    task->destroy = 0;
    starpu_task_destroy(task);
    fail_run("StarPU refused a {} task: {}", codelets.name, std::strerror(-status));
  }
}

void* TaskBuffers::find(const Handle* handle) const {
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    if (accesses_[i].handle != handle) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU stores addresses as integers
    return reinterpret_cast<void*>(static_cast<starpu_vector_interface*>(interfaces_[i])->ptr);
  }
  fail_run("a task used an array that it had not declared");
}

std::vector<Placement> placements_of(const Codelet& codelet, const Machine& machine,
                                     const PlacementOverrides& overrides) {
  std::vector<Variant> variants = {Variant::none};
  if (codelet.has_variants) {
    variants = {overrides.variant.value_or(Variant::dynamic)};
    if (!overrides.variant) variants.push_back(Variant::lookup);
  }
  std::vector<Placement> placements;
  for (const int size : machine.team_sizes) {
    if (overrides.team_size.value_or(size) != size) continue;
    for (const Variant variant : variants)
      placements.push_back({DeviceKind::cpu, 0, size, variant});
  }
  if (!codelet.has_cuda || overrides.device == DeviceKind::cpu) return placements;
  for (int gpu = 0; gpu < static_cast<int>(machine.gpus.size()); ++gpu) {
    placements.push_back(
        {DeviceKind::cuda, gpu, 1, codelet.has_variants ? Variant::dynamic : Variant::none});
  }
  return placements;
}

}  // namespace asterism::runtime
