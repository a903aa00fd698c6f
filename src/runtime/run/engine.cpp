#include "runtime/run/engine.hpp"

#include <omp.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/files/input_record.hpp"
#include "runtime/cuda/gpu_choice.hpp"
#include "runtime/machine/process.hpp"
#include "runtime/mpi/communicator.hpp"

namespace asterism {

std::string_view version() { return ASTERISM_VERSION; }

Runtime::Runtime(const RuntimeOptions& options) {
  runtime::reserve_standard_descriptors();
  engine_ = std::make_unique<runtime::Engine>(options);
}

Runtime::~Runtime() {
  if (runtime::is_forked_child()) runtime::abandon(std::move(engine_));
}

// Every operation starts here.
runtime::Engine& Runtime::engine() {
  runtime::note_threads_started();
  runtime::reserve_standard_descriptors();
  return *engine_;
}

namespace runtime {
namespace {

// A rank that threw alone would leave the others waiting for it.
template <class Make>
auto on_all_ranks(Communicator* communicator, Make make) {
  decltype(make()) made;
  std::exception_ptr error;
  try {
    made = make();
  } catch (...) {
    error = std::current_exception();
  }
  rethrow_on_all_ranks(communicator, error);
  return made;
}

Host resolve_host(const RuntimeOptions& options, const Environment& environment) {
  if (options.cpu_workers < 0)
    fail_input("{} CPU workers were asked for; expected 0 (all) or more", options.cpu_workers);
  if (!options.use_gpus && !options.gpus.empty())
    fail_input("GPUs were chosen, but use_gpus is false");
  Host host = inspect_host(environment.threads_per_core);
  // StarPU's workers, as many of OpenMP's, and a few that open GPUs or talk to other ranks.
  fit_address_space(2 * count_cpu_workers(options, environment, host, 0) + 2, host);
  return host;
}

// Leaves this rank its part of what the ranks on its node have in common. What the launcher has
// divided already stays as it is. All ranks call it, with a text that names their GPUs.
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

}  // namespace

Engine::Engine(RuntimeOptions options)
    : options_(std::move(options)),
      communicator_(options_.communicator ? connect(*options_.communicator) : nullptr),
      environment_(on_all_ranks(communicator_.get(), [&] { return read_environment(options_); })),
      host_(
          on_all_ranks(communicator_.get(), [&] { return resolve_host(options_, environment_); })),
      models_(environment_.model_folder, shipped_model_folder(), environment_.model_update) {
  if (communicator_) share_node(*communicator_, name_candidate_gpus(options_, environment_), host_);
  if (environment_.host_memory && *environment_.host_memory < host_.memory) {
    host_.memory = *environment_.host_memory;
    host_.memory_source = options_.memory_limit ? "`memory_limit`" : "STARPU_LIMIT_CPU_MEM";
  }
}

StarpuSession& Engine::session() {
  const std::lock_guard lock(mutex_);
  if (!session_) {
    const WithoutOpenMpBinding unbound;
    const auto choose = [&] {
      if (has_left_gpus_out_) return choose_no_gpu();
      return opening_.valid() ? opening_.get()
                              : choose_gpus(options_, environment_, host_, models_.cache());
    };
    session_ = std::make_unique<StarpuSession>(
        StarpuSession::Setup{options_, environment_, host_, choose});
    // A host that serves many calls may have started CUDA already, as PyTorch does.
    if (options_.serves_one_operation) models_.remember_gpu(session_->machine());
    if (communicator_) transfers_ = communicator_->start_transfers(options_.starpu_mpi_is_running);
  }
  return *session_;
}

bool Engine::may_do_without_gpus() {
  const std::lock_guard lock(mutex_);
  return options_.serves_one_operation && !communicator_ && !opening_.valid() &&
         (has_left_gpus_out_ || !is_starpu_running()) && leaves_gpus_open(options_, environment_) &&
         machine_without_gpus().scheduler_uses_models();
}

Machine Engine::machine_without_gpus() const {
  const int workers = count_cpu_workers(options_, environment_, host_, 0);
  std::vector<int> sizes = {1};
  if (environment_.scheduler == "pheft") {
    for (const int size : choose_team_sizes(workers, environment_)) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return {host_.cpu_name, host_.simd, workers, sizes, {}, environment_.scheduler};
}

void Engine::start_without_gpus() {
  has_left_gpus_out_ = true;
  session();
}

void Engine::begin_opening_gpus() {
  const std::lock_guard lock(mutex_);
  session_.reset();
  has_left_gpus_out_ = false;
  opening_ = std::async(std::launch::async, [this] {
    return choose_gpus(options_, environment_, host_, models_.cache());
  });
}

std::shared_ptr<Communicator> Engine::borrow_communicator() {
  if (!communicator_) return nullptr;
  if (is_communicator_lent_.exchange(true))
    fail_input("a Runtime with a communicator runs one operation or stream at a time");
  return {communicator_.get(),
          [this](Communicator* /*communicator*/) { is_communicator_lent_ = false; }};
}

void Engine::require_memory(double bytes, std::string_view purpose) const {
  if (bytes <= static_cast<double>(host_.memory)) return;
  fail_input("{} needs {} of memory, but {} is {}", purpose, describe_bytes(bytes),
             host_.memory_source, describe_bytes(static_cast<double>(host_.memory)));
}

void Engine::parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const {
  [[maybe_unused]] const int threads =
      std::max(1, count_cpu_workers(options_, environment_, host_, 0));
  // The other threads may leave this one no iteration in which to ask.
  Cancellation::check();
  std::atomic<std::size_t> first_failure = count;
  std::exception_ptr error;
  InputRecord* const inputs = InputRecord::current();
  const std::size_t inputs_before = inputs != nullptr ? inputs->size() : 0;
#pragma omp parallel num_threads(threads) if (count > 1)
  {
    const WithoutOpenMpBinding unbound;
    const InputRecord::Scope recording(inputs);
#pragma omp for schedule(dynamic)
    for (std::size_t i = 0; i < count; ++i) {
      if (i > first_failure.load(std::memory_order_relaxed)) continue;
      try {
        Cancellation::check();
        body(i);
      } catch (...) {
#pragma omp critical(asterism_first_failure)
        if (i < first_failure) {
          first_failure = i;
          error = std::current_exception();
        }
      }
    }
  }
  // Else its threads would spin for milliseconds, on the cores that the workers now need.
  if (count > 1) omp_pause_resource_all(omp_pause_soft);
  if (inputs != nullptr) inputs->sort_from(inputs_before);
  if (error) std::rethrow_exception(error);
}

}  // namespace runtime
}  // namespace asterism
