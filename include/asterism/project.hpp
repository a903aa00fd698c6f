#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "asterism/particles.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

/// docs/guide/project.md explains each of these under its flag.
struct ProjectOptions {
  /// A cubic map, in MRC or Spider format, or as an array of [z][y][x].
  Input input;
  /// The root of the outputs' names. If empty, the result has the images.
  std::string output;
  /// The map is multiplied by this one first.
  Input mask;
  /// As in FscOptions.
  bool ignore_origin = false;
  /// In Å. By default from the map's header, or else that of the images.
  std::optional<double> pixel_size;
  /// In Å.
  std::optional<double> max_resolution;

  /// The particles, as a .star, .xmd or .cs file. These options are as in FourierOptions.
  std::string table;
  std::vector<std::filesystem::path> passthrough;
  std::filesystem::path data_folder;
  std::vector<std::string> ignored_columns;
  RowSelection selection;
  std::optional<double> image_pixel_size;
  /// In place of a table. Their images have the map's box, and their weights do not count.
  std::vector<Particle> particles;
  std::vector<Optics> optics_groups;

  /// Gives each particle's own image less its projection.
  bool subtract = false;
  /// Negates those images first.
  bool invert = false;

  /// Any mode but `off` multiplies the projections by the CTF.
  CtfMode ctf = CtfMode::automatic;
  bool phase_flipped = false;
  bool intact_first_peak = false;
  Peer peer = Peer::none;

  /// If set, the images go there, and not into the result.
  Destination into{};

  /// The map is multiplied by this. By default it is 1, or what fits the images of `subtract`.
  std::optional<double> scale{};
};

ASTERISM_API OptionTable options_of(ProjectOptions& options);

struct ProjectResult {
  int box = 0;
  /// Of the first image, in Å; 0 if it is not known.
  double pixel_size = 0;
  /// For each image, the row of its particle, counted from 1.
  std::vector<std::uint32_t> rows;
  /// As [image][y][x], if no output was named.
  std::vector<float> values;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API ProjectResult project_map(Runtime& runtime, const ProjectOptions& options,
                                       const RunOptions& run = {});

/// The matrix A that takes a map to the images of some particles, as project_map does. It is
/// planned once, and its calls then read no file. The Runtime must outlive it.
class ASTERISM_API MapProjector {
 public:
  /// For maps of this box. The options have no input, output, mask or subtraction.
  MapProjector(Runtime& runtime, const ProjectOptions& options, int box, RunOptions run = {});
  ~MapProjector();
  MapProjector(MapProjector&&) noexcept;
  MapProjector& operator=(MapProjector&&) noexcept;

  /// images = A map. The arrays are [z][y][x] and [image][y][x], on the host or on a GPU, and the
  /// result is float32. `chosen` has the numbers of some images, from 0; if empty, it takes all.
  void forward(const Array& map, const Destination& images, std::span<const int> chosen = {});
  /// map = Aᵀ images, with the exact transpose.
  void adjoint(const Array& images, const Destination& map, std::span<const int> chosen = {});

  /// Of all the images.
  [[nodiscard]] Sides image_sides() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace asterism
