#pragma once

#include "cryo/maps/map_inputs.hpp"
#include "operations/project/map_scale.hpp"
#include "runtime/run/run.hpp"

namespace asterism::project {

/// The opened and checked input of a projection.
struct Problem {
  Problem(runtime::Run& run, const ProjectOptions& given);

  ProjectOptions options;
  /// Times the mask and the scale.
  cryo::NamedMap source;
  ParticleSlices particles;
  MapScale scale;
  /// For the outputs' headers.
  std::string description;
  /// Empty if they are not wanted.
  std::filesystem::path stack_file;
  std::filesystem::path table_file;
};

/// Writes the particles' table, with their new images.
void write_table(const Problem& problem, const OutputFile& file);

}  // namespace asterism::project
