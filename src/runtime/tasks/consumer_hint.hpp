#pragma once

#include <algorithm>
#include <cmath>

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

/// The seconds of the best placement on that kind of device; infinite if it has none.
inline double least_seconds(const Predictions& predictions, double work, DeviceKind device) {
  double least = HUGE_VAL;
  for (const auto& [placement, curve] : predictions) {
    if (placement.device == device) least = std::min(least, curve.predict(work));
  }
  return least;
}

/// The consumer either runs where its input is, or moves it in `transfer_seconds`.
inline TransferPenalty transfer_penalty(const Predictions& of_consumer, double work,
                                        double transfer_seconds) {
  const double on_cpu = least_seconds(of_consumer, work, DeviceKind::cpu);
  const double on_gpu = least_seconds(of_consumer, work, DeviceKind::cuda);
  if (std::isinf(on_cpu) || std::isinf(on_gpu)) return {};
  return {std::clamp(on_cpu - on_gpu, 0.0, transfer_seconds),
          std::clamp(on_gpu - on_cpu, 0.0, transfer_seconds)};
}

/// Whether the cores would be many times slower than a GPU.
inline bool are_cores_hopeless(const Predictions& predictions, double work) {
  constexpr double hopeless_ratio = 8;
  return hopeless_ratio * least_seconds(predictions, work, DeviceKind::cuda) <
         least_seconds(predictions, work, DeviceKind::cpu);
}

/// Whether a GPU has to run the consumer, and would make its input sooner than fetch it. Idle cores
/// then gain nothing by making it, however long the GPU's queue is, and they would need host memory
/// for it.
inline bool belongs_on_gpu(const Predictions& predictions, double work,
                           const Predictions& of_consumer, double consumer_work,
                           double transfer_seconds) {
  return are_cores_hopeless(of_consumer, consumer_work) &&
         least_seconds(predictions, work, DeviceKind::cuda) < transfer_seconds;
}

}  // namespace asterism::runtime
