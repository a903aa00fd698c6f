#include "runtime/tasks/consumer_hint.hpp"

#include <algorithm>
#include <cmath>

namespace asterism::runtime {

TransferPenalty transfer_penalty(const Predictions& of_consumer, double work,
                                 double transfer_seconds) {
  double on_cpu = HUGE_VAL;
  double on_gpu = HUGE_VAL;
  for (const auto& [placement, curve] : of_consumer) {
    double& best = placement.device == DeviceKind::cpu ? on_cpu : on_gpu;
    best = std::min(best, curve.predict(work));
  }
  if (std::isinf(on_cpu) || std::isinf(on_gpu)) return {};
  return {std::clamp(on_cpu - on_gpu, 0.0, transfer_seconds),
          std::clamp(on_gpu - on_cpu, 0.0, transfer_seconds)};
}

}  // namespace asterism::runtime
