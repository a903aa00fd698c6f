#pragma once

#include "asterism/runtime.hpp"

namespace asterism {

/// A guard under which the waits and loops of this thread ask the run's `cancel` whether to go on.
class Cancellation {
 public:
  /// Asks at once.
  explicit Cancellation(const RunOptions& options);
  ~Cancellation();
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;

  /// Throws Cancelled if the caller wants to stop. Does nothing on other threads.
  static void check();

 private:
  const RunOptions* outer_;
};

}  // namespace asterism
