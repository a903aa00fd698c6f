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

/// The files that a reconstruction writes.
class Outputs {
 public:
  explicit Outputs(const FourierOptions& options);

  [[nodiscard]] OutputPlan plan() const;

  /// `maps` holds the whole map and then, if they are wanted, its halves; `fsc` is theirs.
  void write(runtime::Run& run, const std::vector<io::Map>& maps,
             const std::optional<FscCurve>& fsc, const std::string& description) const;

 private:
  /// A file, and the number of the map that it gets.
  struct MapFile {
    io::ImageName name;
    std::size_t map;
  };

  std::vector<MapFile> map_files_;
  std::filesystem::path fsc_table_;
  std::filesystem::path fsc_plot_;
};

}  // namespace asterism::fourier
