#pragma once

#include "asterism/particles.hpp"
#include "io/particles/particles.hpp"

namespace asterism::cryo {

inline constexpr int smallest_box = 4;

/// The options by which an operation loads its particles. They are named as its own options are.
struct DatasetOptions {
  Input input;
  std::optional<Array> images{};
  std::vector<std::filesystem::path> passthrough{};
  std::filesystem::path data_folder{};
  std::vector<std::string> ignored_columns{};
  /// Of an array's images.
  std::vector<Optics> optics_groups{};

  std::optional<int> subset{};
  std::optional<int> class_number{};
  bool use_weights = false;
  bool use_figure_of_merit = false;
  bool half_maps = false;
  /// Without half sets in the input, takes the first and the second half of its rows, as Xmipp
  /// does.
  bool splits_by_rows = false;

  std::optional<double> image_pixel_size{};
  std::optional<double> map_pixel_size{};
  std::optional<int> map_box{};
  /// Another option is a length in Å.
  bool needs_pixel_size = false;

  CtfMode ctf = CtfMode::off;
  bool ewald = false;
  bool invert = false;
  /// A point group or a helix will be applied, so that one direction of view may be enough.
  bool is_symmetric = false;
  Peer peer = Peer::none;

  RowSelection selection{};
  bool each_class = false;
  std::filesystem::path tomograms{};
  std::optional<int> cut_box{};
  /// Reads the halves that the input has, without making half maps.
  bool keeps_halves = false;
  bool needs_images = true;
  /// Otherwise any poses will do, and the Dataset has no box or pixel size of its own.
  bool makes_map = true;

  /// Without the selection.
  [[nodiscard]] io::ParticleRequest request() const {
    return {.ctf = ctf != CtfMode::off,
            .weights = use_weights,
            .figure_of_merit = use_figure_of_merit,
            .halves = half_maps || keeps_halves,
            .subset = subset,
            .class_number = class_number,
            .pixel_size = image_pixel_size ? image_pixel_size : map_pixel_size,
            .pixel_size_is_certain = image_pixel_size.has_value(),
            .data_folder = data_folder,
            .ignored_columns = ignored_columns,
            .passthrough = passthrough,
            .each_class = each_class,
            .images = needs_images,
            .tomograms = tomograms,
            .cut_box = cut_box,
            .takes_tilt_series = makes_map};
  }
};

}  // namespace asterism::cryo
