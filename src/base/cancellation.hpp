#pragma once

#include "asterism/error.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

/// A guard under which the waits and loops of this thread ask the run's `cancel` whether to go on.
class Cancellation {
 public:
  /// Asks at once.
  explicit Cancellation(const RunOptions& options) {
    ask(&options);
    current_ = &options;
  }
  ~Cancellation() { current_ = outer_; }
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;

  /// Throws Cancelled if the caller wants to stop. Does nothing on other threads.
  static void check() { ask(current_); }

 private:
  static void ask(const RunOptions* options) {
    if (options != nullptr && options->cancel && options->cancel())
      throw Cancelled("the run was cancelled, and no file was changed");
  }

  static inline thread_local const RunOptions* current_ = nullptr;
  const RunOptions* outer_ = current_;
};

}  // namespace asterism
