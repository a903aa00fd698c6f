#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/tasks/data.hpp"
#include "runtime/tasks/placement.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::runtime {

class CudaWorker;

#ifdef ASTERISM_WITH_CUDA
inline constexpr bool built_with_cuda = true;
#else
inline constexpr bool built_with_cuda = false;
#endif

/// The identity of a kind of task, in reports and models.
struct Codelet {
  std::string_view name;
  /// Raise it when a kernel's speed or its unit of work changes: stored models are then left aside.
  int version;
  /// What a task's work() counts.
  std::string_view unit;
  /// Has a lookup and a dynamic CPU implementation.
  bool has_variants = false;
  bool has_cuda = true;
};

/// The arrays of a running task, on its device.
class TaskBuffers {
 public:
  TaskBuffers(std::span<const Access> accesses, void* const* interfaces)
      : accesses_(accesses), interfaces_(interfaces) {}

  template <class T>
  T* operator[](Ref<T> data) const {
    return static_cast<T*>(find(data.handle));
  }

 private:
  [[nodiscard]] void* find(const Handle* handle) const;

  std::span<const Access> accesses_;
  void* const* interfaces_;
};

/// The arrays, the team and the variant of a task that runs on the CPU.
struct CpuContext {
  TaskBuffers arrays;
  Team team;
  Variant variant;
};

/// The arrays and the worker of a task that runs on a GPU.
struct CudaContext {
  TaskBuffers arrays;
  CudaWorker& worker;
};

/// A task is a struct of arguments with these members. If its codelet has a CUDA implementation,
/// it also has `void run(const CudaContext&) const`, which queues work and does not wait for it.
template <class T>
concept Task = requires(const T task, const CpuContext context) {
  { T::codelet } -> std::convertible_to<Codelet>;
  { task.accesses() } -> std::same_as<std::vector<Access>>;
  { task.work() } -> std::convertible_to<double>;
  task.run(context);
};

/// A Task with its type erased.
class AnyTask {
 public:
  AnyTask(const Codelet& its_codelet, std::vector<Access> its_accesses, double its_work)
      : codelet(its_codelet), accesses(std::move(its_accesses)), work(its_work) {}
  virtual ~AnyTask() = default;
  AnyTask(const AnyTask&) = delete;
  AnyTask& operator=(const AnyTask&) = delete;

  virtual void run(const CpuContext& context) const = 0;
  virtual void run(const CudaContext& context) const = 0;

  [[nodiscard]] bool accumulates() const {
    return std::ranges::count(accesses, Mode::accumulate, &Access::mode) > 0;
  }

  const Codelet& codelet;
  const std::vector<Access> accesses;
  const double work;
};

/// The AnyTask that holds a Task of type T.
template <Task T>
class TypedTask final : public AnyTask {
 public:
  explicit TypedTask(T task)
      : AnyTask(T::codelet, task.accesses(), task.work()), task_(std::move(task)) {}

  void run(const CpuContext& context) const override { task_.run(context); }

  void run([[maybe_unused]] const CudaContext& context) const override {
    if constexpr (built_with_cuda && T::codelet.has_cuda) task_.run(context);
  }

 private:
  T task_;
};

}  // namespace asterism::runtime
