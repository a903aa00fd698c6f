#pragma once

#include <sched.h>

#include <memory>
#include <optional>

// What the library must know of, and do for, the process that it lives in.
namespace asterism::runtime {

/// Fills descriptors 0, 1 and 2, if they are closed, with ones that can be neither read nor
/// written. An output that took such a number would receive the program's messages.
void reserve_standard_descriptors();

/// To be called before the library starts threads of its own, OpenMP's or StarPU's.
void note_threads_started();

/// True in a child that was forked after that. It has the state of the threads, but not the
/// threads.
bool is_forked_child();

/// Throws RunError there.
void refuse_forked_child();

/// Leaves an object of the parent's as it is.
template <class T>
void abandon(std::unique_ptr<T> object) {
  [[maybe_unused]] const T* const kept = object.release();
}

/// A guard that gives the thread all the job's cores again. With OMP_PROC_BIND or OMP_PLACES,
/// OpenMP binds a program's first thread to one core as it loads, and new threads inherit that.
class WithoutOpenMpBinding {
 public:
  WithoutOpenMpBinding();
  ~WithoutOpenMpBinding();
  WithoutOpenMpBinding(const WithoutOpenMpBinding&) = delete;
  WithoutOpenMpBinding& operator=(const WithoutOpenMpBinding&) = delete;

 private:
  std::optional<cpu_set_t> binding_;
};

/// For a program's first thread. Ends OpenMP's binding for good, and Open MPI's if nobody asked for
/// it.
void undo_unasked_bindings();

}  // namespace asterism::runtime
