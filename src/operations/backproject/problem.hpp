#pragma once

#include "io/stacks/stack_writer.hpp"
#include "operations/backproject/geometry.hpp"
#include "runtime/run/run.hpp"

namespace asterism::backproject {

/// The opened and checked input of a backprojection.
struct Problem {
  Problem(runtime::Run& run, BackprojectOptions given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// With what was found in the views filled in.
  BackprojectOptions options;
  std::optional<pipeline::StreamShape> stream;
  scan::Scan scan;
  SliceStack geometry;
  Kernel kernel;
  io::StackName name;
  io::StackHeader header;
};

}  // namespace asterism::backproject
