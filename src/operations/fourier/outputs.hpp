#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "asterism/fourier.hpp"
#include "asterism/fsc.hpp"
#include "io/images/map.hpp"
#include "runtime/run/run.hpp"

namespace asterism::fourier {

/// The files of one map and its halves.
class Outputs {
 public:
  Outputs(const FourierOptions& options, std::optional<int> class_number);

  [[nodiscard]] OutputPlan plan() const;

  /// `maps` holds the whole map and then, if they are wanted, its halves; `fsc` is theirs.
  void write(runtime::Run& run, const std::vector<io::Map>& maps,
             const std::optional<FscCurve>& fsc, const std::string& description) const;

  /// Empty unless there is one beside the map.
  [[nodiscard]] std::filesystem::path first_half() const;

 private:
  /// A file, and the number of the map that it gets.
  struct MapFile {
    io::ImageName name;
    std::size_t map;
  };

  /// The user gave the map's very name.
  bool is_named_;
  std::vector<MapFile> map_files_;
  std::filesystem::path fsc_table_;
  std::filesystem::path fsc_plot_;
};

/// The maps of other classes that lie beside these, which an earlier run may have left.
OutputPlan plan_other_classes(const FourierOptions& options, const OutputPlan& own,
                              const std::string& key);

}  // namespace asterism::fourier
