#pragma once

#include "runtime/cost_curve.hpp"
#include "runtime/task.hpp"

namespace asterism::runtime {

/// The tasks that will read what a task writes. StarPU's policies count the transfers into a task
/// but not those out of it, so they would make a large array far from where it is needed.
struct Sequel {
  const Codelet* codelet;
  double work;
};

/// The seconds that a sequel loses when its input is made on each kind of device.
struct Surcharge {
  double cpu = 0;
  double cuda = 0;

  [[nodiscard]] double on(Device device) const { return device == Device::cpu ? cpu : cuda; }
};

/// The sequel either runs where its input is, or moves it in `transfer_seconds`.
Surcharge surcharge_for(const Predictions& of_sequel, double work, double transfer_seconds);

}  // namespace asterism::runtime
