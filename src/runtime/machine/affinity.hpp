#pragma once

#include <sched.h>

#include <optional>

namespace asterism::runtime {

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
