#pragma once

#include <list>

#include "base/cancellation.hpp"
#include "base/files/output_plan.hpp"
#include "io/images/map.hpp"

namespace asterism::cryo {

/// The outputs of a tool that works on whole maps on the host, and so needs no workers and no Run.
/// Its files appear together, and the caller may cancel it while this lives.
class MapOutputs {
 public:
  /// Checks these outputs and the preview against the inputs.
  MapOutputs(OutputPlan plan, const std::vector<std::filesystem::path>& inputs,
             const RunOptions& run);

  void write(const std::filesystem::path& path, std::string_view text);
  /// `description` follows the program's name in the header.
  void write(const io::ImageName& name, const io::Map& map, std::string_view description);

  /// Draws the preview of this map, if one is wanted, and puts all files in place.
  void commit(const io::Map& previewed);

 private:
  const RunOptions& run_;
  Cancellation cancellation_{run_};
  std::vector<std::filesystem::path> removals_;
  std::list<OutputFile> files_;
};

/// Copies a map to its destination or, if that is not set, into the vector that is returned.
std::vector<float> hand_over(const io::Map& map, const Destination& destination,
                             std::string_view option);

}  // namespace asterism::cryo
