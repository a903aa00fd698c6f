#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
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
  /// The images are damped by their dose.
  bool has_dose = false;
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
  /// Only if the request is for each class.
  std::int32_t class_number = 0;
  /// Of its tilt series, visible or not.
  std::uint16_t tilts = 0;
  /// 1 or 2; 0 if the file has no half sets.
  std::uint8_t half = 0;
};

/// One image of a particle, with its own pose and CTF. Angles are in degrees, defoci in Å and
/// shifts in pixels.
struct ParticleImage {
  /// From rot, tilt and psi.
  template <class Angles>
  void set_angles(const Angles& angles) {
    rot = angles[0];
    tilt = angles[1];
    psi = angles[2];
  }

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
  /// In electrons per Å², before this image was taken.
  float dose = 0;
  float weight = 1;
  std::uint32_t optics = 0;
  std::uint32_t stack = 0;
  /// Counted from 1; 0 for a file named without an index.
  std::uint32_t image = 0;
  /// An index into ParticleSet::particles.
  std::uint32_t particle = 0;
  /// In its tilt series, counted from 1.
  std::uint16_t tilt_number = 0;
  /// The first column and row of an image that is cut from a tilt. Until those are set, its shift
  /// is the particle's place in the tilt, from the corner or else from the middle.
  std::uint16_t left = 0;
  std::uint16_t bottom = 0;
  bool counts_from_corner = false;
  bool flip = false;
};

/// The rows and columns of a file that are wanted.
struct ParticleRequest {
  [[nodiscard]] bool needs_classes() const { return class_number || each_class; }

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

  bool each_class = false;
  /// If set, only these, which are sorted and count from 1.
  std::optional<std::vector<std::uint32_t>> rows;
  /// By column: the values of which a row needs one.
  std::map<std::string, std::vector<std::string>> values;
  /// False takes a table that names no images, too.
  bool images = true;
  /// For tilt series.
  std::filesystem::path tomograms;
  std::optional<int> cut_box;
  bool takes_tilt_series = true;
};

/// The source of a table of particles.
enum class MetadataFormat { array, relion, xmipp, cryosparc };

/// The kind of group that the particles with one `group` form. `named` stands for rlnGroupName,
/// with which Warp marks the tilts of a particle, and RELION any particles that share a scale.
enum class Grouping { none, filament, tilt_series, named };

/// The place of the images of particles that have one for each tilt of a series.
enum class TiltImages { none, in_stacks, in_series };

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

  /// The pixel size that a map takes by default: the first optics group's, or else the finest.
  [[nodiscard]] double usual_pixel_size() const;

  /// Also erases the particles that are left without one. A particle's images must lie together.
  void erase_images(const std::function<bool(const ParticleImage&)>& is_erased);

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
  TiltImages tilt_images = TiltImages::none;
  ColumnLabels labels;
  /// Of a .cs file: how many classes' alignments the poses come from.
  std::size_t pose_sources = 1;
  /// Some row of single particles has a CTF, which the request left out.
  bool omits_ctf = false;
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

/// `name` is a .star, .xmd or .cs file, or an optimisation set; "block@file" picks a block.
ParticleSet read_particles(std::string_view name, const ParticleRequest& request);

/// Whether any row has a defocus or a phase shift other than 0, or names a CTF file.
bool has_ctf(std::string_view name, const ParticleRequest& request);

// The signs of wrong angles and defoci, for single particles and for tilt series.

/// RELION's value for "not set".
inline bool is_placeholder(double value) { return std::abs(value) == 999; }

/// Fewer particles may share a view, or lie at focus, by design.
inline constexpr int fewest_for_a_pattern = 10;

/// Angles that all stay below this look like radians.
inline constexpr double beyond_any_radians = 6.3;

/// No microscope is used at this many µm from focus.
inline constexpr float beyond_any_micrometres = 15;

/// The other images of a table's particles.
struct NewImages {
  /// Of the table, rising and counted from 1. The first gets image 1 of the stack, and so on.
  std::vector<std::uint32_t> rows;
  std::string stack;
  /// Keeps each old name as rlnImageOriginalName.
  bool keeps_old_names = false;
};

using TextWriter = std::function<void(std::string_view)>;

/// Passes the text of a STAR or .xmd file to `write`, piece by piece, with only these particles.
void copy_with_images(const TableName& name, const NewImages& images, const TextWriter& write);

}  // namespace asterism::io
