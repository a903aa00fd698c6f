#pragma once

#include "runtime/models/cost_curve.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::runtime {

/// The tasks that will read what a task writes. StarPU's policies count the transfers into a task
/// but not those out of it, so they would make a large array far from where it is needed.
struct ConsumerHint {
  const Codelet* codelet;
  double work;
};

/// The seconds that a consumer loses when its input is made on each kind of device.
struct TransferPenalty {
  double cpu = 0;
  double cuda = 0;

  [[nodiscard]] double on(DeviceKind device) const {
    return device == DeviceKind::cpu ? cpu : cuda;
  }
};

/// The consumer either runs where its input is, or moves it in `transfer_seconds`.
TransferPenalty transfer_penalty(const Predictions& of_consumer, double work,
                                 double transfer_seconds);

}  // namespace asterism::runtime
