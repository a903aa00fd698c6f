#pragma once

#include <functional>
#include <vector>

#include "runtime/tasks/job.hpp"

namespace asterism::runtime {

/// A small made-up workload that times some codelets.
struct CalibrationWorkload {
  std::vector<const Codelet*> codelets;
  /// Submits each codelet at least three times at one size, and waits. The work should be about
  /// `scale` milliseconds of one core for each task.
  std::function<void(Job& job, double scale)> run;
};

using Workloads = std::vector<CalibrationWorkload>;

inline Workloads operator+(Workloads first, const Workloads& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The extent of a calibration.
enum class CalibrationDepth {
  /// One small size, and only where a model is missing.
  brief,
  /// Several sizes, everywhere.
  thorough
};

/// Gives the workloads' codelets a model for every placement that a job may choose.
/// Returns how many placements it measured.
std::size_t calibrate(Engine& engine, const Workloads& workloads, CalibrationDepth depth);

/// Lets the models learn from a finished job, and stores them. False if they cannot be stored.
bool learn_from(Engine& engine, const TaskStats& stats);

}  // namespace asterism::runtime
