#pragma once

#include <list>

#include "asterism/simulate.hpp"
#include "base/files/output_file.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::simulate {

/// A made-up acquisition.
struct SimulatedFrames {
  int width;
  int height;
  /// As [row][column]: 1 in the gaps.
  std::vector<std::uint8_t> blind;
  /// The mean counts of a frame, which it may write into `room`. Called from any thread.
  std::function<std::span<const float>(int frame, std::vector<float>& room)> means;
  /// In degrees, if the sample turns.
  std::vector<double> angles{};
};

/// The name of a file that belongs to NAME_master.h5, such as NAME.poni.
std::filesystem::path beside_master(const std::filesystem::path& master, std::string_view ending);

/// The master file, and then its data files.
std::vector<std::filesystem::path> name_eiger_files(const FrameSimulation& simulation);

/// Draws the counts and writes them as an Eiger does.
std::list<OutputFile> write_eiger_files(const runtime::Engine& engine,
                                        const FrameSimulation& simulation,
                                        const SimulatedFrames& simulated, const RunOptions& run);

}  // namespace asterism::simulate
