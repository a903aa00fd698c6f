#pragma once

#include <optional>
#include <vector>

#include "runtime/models/models.hpp"

namespace asterism::runtime {

/// What one core takes to read, write or allocate a byte. Such tasks have no model, because their
/// speed depends on the files.
inline constexpr double nominal_seconds_per_byte = 4e-10;

/// The time of such tasks, for bytes that all cores share and for those that only one can take.
double seconds_of_bytes(const Machine& machine, double shared, double serial = 0);

/// The work of a whole run, from which the models predict its time on each kind of device.
struct Forecast {
  /// All the tasks of one codelet, in its unit.
  struct Work {
    const Codelet* codelet;
    double amount;
  };

  std::vector<Work> work;
  /// Read from files and written to them.
  double file_bytes = 0;
  /// Sent to a GPU and back, if one does the work.
  double bus_bytes = 0;
  /// Allocated on the host only if the cores do the work.
  double host_bytes = 0;

  /// Written to a single file, which takes one writer at a time. Not among `file_bytes`.
  double serial_bytes = 0;

  /// This share of it all.
  [[nodiscard]] Forecast part(double share) const;
};

Forecast operator+(Forecast first, const Forecast& second);

/// The seconds that the machine's cores, or its GPUs, take together. Nothing if the model is
/// missing.
std::optional<double> predict(Models& models, const Machine& machine, const Forecast::Work& work,
                              DeviceKind device);

/// Nothing if a model is missing.
std::optional<double> predict_on_cores(Models& models, const Machine& machine,
                                       const Forecast& forecast);

/// Once the GPUs have started. The cores, the bus and the GPUs work at the same time, and a task
/// without a model counts for nothing.
double predict_with_gpus(Models& models, const Machine& machine, const Forecast& forecast);

}  // namespace asterism::runtime
