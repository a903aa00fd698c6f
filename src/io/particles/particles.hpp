#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace asterism::io {

/// The optics that a group of particles shares. The conventions are RELION's.
struct OpticsGroup {
  /// Å; 0 if the file does not say.
  double pixel_size = 0;
  /// 0 if the file does not say.
  int box = 0;
  double kilovolts = 0;
  double cs_millimetres = 0;
  double amplitude_contrast = 0;
  bool premultiplied = false;
  bool phase_flipped = false;
  /// Particles are dark on light, and the images are to be negated.
  bool inverted = false;
  /// In 1/Å. If positive, the phase shift fades out below it, as with Xmipp's phase plate.
  double plate_radius = 0;
  bool has_beam_tilt = false;
  /// Milliradians.
  std::array<double, 2> beam_tilt{};
  /// In Å: Cs times a further beam tilt. This is cryoSPARC's form, which holds where Cs is 0 too.
  std::array<double, 2> coma{};
  std::array<double, 6> odd_zernike{};
  std::array<double, 9> even_zernike{};
  /// Row by row.
  std::array<double, 4> magnification{1, 0, 0, 1};

  auto operator<=>(const OpticsGroup&) const = default;
};

/// The metadata that all the images of a particle have in common.
struct ParticleRecord {
  /// In the metadata's table, counted from 1.
  std::uint32_t row = 0;
  /// A checksum of the name of its filament or tilt series; see Grouping.
  std::uint32_t group = 0;
  /// 1 or 2; 0 if the file has no half sets.
  std::uint8_t half = 0;
};

/// One image of a particle, with its own pose and CTF. The B factor and the scale carry its dose.
/// Angles are in degrees, defoci in Å and shifts in pixels.
struct ParticleImage {
  double rot = 0;
  double tilt = 0;
  double psi = 0;
  float shift_x = 0;
  float shift_y = 0;
  float defocus_u = 0;
  float defocus_v = 0;
  float defocus_angle = 0;
  float phase_shift = 0;
  float b_factor = 0;
  float ctf_scale = 1;
  float weight = 1;
  std::uint32_t optics = 0;
  std::uint32_t stack = 0;
  /// Counted from 1; 0 for a file named without an index.
  std::uint32_t image = 0;
  /// An index into ParticleSet::particles.
  std::uint32_t particle = 0;
  bool flip = false;
};

/// The rows and columns of a file that are wanted.
struct ParticleRequest {
  bool ctf = false;
  bool weights = false;
  bool figure_of_merit = false;
  bool halves = false;
  std::optional<int> subset;
  std::optional<int> class_number;
  /// For files that give none.
  std::optional<double> pixel_size;
  /// Columns that only may hold the images' pixel size then give way to `pixel_size` too.
  bool pixel_size_is_certain = false;
  std::filesystem::path data_folder;
  std::vector<std::string> ignored_columns;
  /// For a .cs file.
  std::vector<std::filesystem::path> passthrough;
};

/// The source of a table of particles.
enum class MetadataFormat { array, relion, xmipp, cryosparc };

/// The kind of group that the particles with one `group` form. `named` stands for rlnGroupName,
/// with which Warp marks the tilts of a particle, and RELION any particles that share a scale.
enum class Grouping { none, filament, tilt_series, named };

/// The names that messages give to the columns of a file.
struct ColumnLabels {
  std::string angles;
  std::string defocus;
  std::string half;
  std::string b_factor;
};

/// The particles of a table of metadata.
struct ParticleSet {
  [[nodiscard]] ParticleRecord& particle_of(const ParticleImage& image) {
    return particles[image.particle];
  }
  [[nodiscard]] const ParticleRecord& particle_of(const ParticleImage& image) const {
    return particles[image.particle];
  }

  /// Adds a particle that has one image.
  void add(const ParticleRecord& particle, ParticleImage image) {
    image.particle = static_cast<std::uint32_t>(particles.size());
    particles.push_back(particle);
    images.push_back(image);
  }

  std::filesystem::path path;
  /// Without rows that are disabled, not selected or of weight 0.
  std::vector<ParticleRecord> particles;
  /// One or more of each particle, in any order.
  std::vector<ParticleImage> images;
  std::vector<OpticsGroup> optics;
  /// As the file names them.
  std::vector<std::string> stacks;
  /// Other files that were read on the way.
  std::vector<std::filesystem::path> side_files;
  std::size_t rows = 0;
  /// Of the optics table's first group, whether or not a selected row uses it.
  std::optional<OpticsGroup> first_group;
  MetadataFormat source = MetadataFormat::array;
  Grouping grouping = Grouping::none;
  ColumnLabels labels;
  /// Of a .cs file: how many classes' alignments the poses come from.
  std::size_t pose_sources = 1;
  /// For the log.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// The parts of a name such as "block@file.star".
struct TableName {
  std::optional<std::string> block;
  std::filesystem::path path;
  bool is_cryosparc = false;
};

TableName parse_table_name(std::string_view name);

/// `name` is a .star, .xmd or .cs file; "block@file" picks a block.
ParticleSet read_particles(std::string_view name, const ParticleRequest& request);

/// Whether any row has a defocus or a phase shift other than 0, or names a CTF file.
bool has_ctf(std::string_view name, const ParticleRequest& request);

}  // namespace asterism::io
