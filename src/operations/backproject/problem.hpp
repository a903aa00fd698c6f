#pragma once

#include "asterism/backproject.hpp"
#include "codelets/backproject/gridding.hpp"
#include "io/stacks/stack_writer.hpp"
#include "operations/backproject/geometry.hpp"
#include "runtime/run/run.hpp"

namespace asterism::backproject {

/// Refuses what is wrong whatever the scan.
void check_options(const BackprojectOptions& options, bool is_stream);

/// The swept parameter's middle value, or else `fixed`.
double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed);

/// As the table of options spells them.
std::string_view name_of(SliceParameter parameter);
std::string_view name_of(RampWindow window);

/// Of what the run does at the least, before its centre is known.
runtime::Forecast least_forecast(const BackprojectOptions& options, const scan::Scan& scan);

/// The opened and checked input of a backprojection.
struct Problem {
  Problem(runtime::Run& run, BackprojectOptions given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// That of the kernel's codelet, for so many views and slices.
  [[nodiscard]] double work_of(int views, int slices) const;

  /// With what was found in the views filled in.
  BackprojectOptions options;
  std::optional<pipeline::StreamShape> stream;
  projector::ScanPlacement placement;
  scan::Scan scan;
  SliceStack geometry;
  Kernel kernel;
  /// For Kernel::gridding.
  GriddingSizes gridding;
  io::StackName name;
  io::StackHeader header;
};

}  // namespace asterism::backproject
