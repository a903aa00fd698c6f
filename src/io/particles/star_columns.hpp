#pragma once

#include <array>
#include <map>
#include <vector>

#include "io/particles/particle_collector.hpp"
#include "io/particles/star.hpp"

// The columns of RELION's and Xmipp's tables, under their present and their older labels.

namespace asterism::io {

inline StarReader::Column image_column(const StarReader& table) {
  return table.find({"rlnImageName", "image"});
}

inline bool is_from_xmipp(const StarReader& table) {
  return !table.find({"rlnImageName"}) && (table.find({"image"}) || table.find({"angleRot"}));
}

/// Moves on to the table of particles: the first that names images or, if those are not needed,
/// that has poses.
void find_particle_table(StarReader& table, const std::optional<std::string>& block,
                         const ParticleRequest& request);

[[noreturn]] void fail_tilt_series(const std::filesystem::path& path);

/// Splits "000012@a.mrcs", and returns the stack's name.
std::string_view read_image_name(const StarReader& table, std::size_t column, ParticleImage& image);

/// The columns of the optics, which may stand in an optics table, in each row, or in one of Xmipp's
/// CTF files.
class OpticsColumns {
 public:
  /// Without `ctf`, what only the CTF needs is neither read nor checked.
  OpticsColumns(const StarReader& table, bool ctf);

  /// Overwrites what the current row gives.
  void read(const StarReader& table, OpticsGroup& optics) const;

  [[nodiscard]] bool has_voltage() const { return kilovolts_.has_value(); }
  [[nodiscard]] bool has_cs() const { return cs_.has_value(); }
  [[nodiscard]] bool has_amplitude_contrast() const { return amplitude_contrast_.has_value(); }

 private:
  using Column = StarReader::Column;

  Column pixel_size_, detector_pixel_, scope_magnification_, box_, dimensions_;
  std::array<Column, 4> magnification_;
  Column kilovolts_, cs_, amplitude_contrast_, premultiplied_, phase_flipped_, plate_radius_;
  Column tilt_x_, tilt_y_, odd_zernike_, even_zernike_;
  std::vector<std::size_t> envelope_terms_;
};

/// The groups of a file's optics table, if it has one.
struct OpticsTable {
  void note(const OpticsColumns& columns);
  /// The group that the current row names in this column.
  [[nodiscard]] const OpticsGroup& of_row(const StarReader& table, std::size_t column) const;

  std::map<int, OpticsGroup> groups;
  std::optional<OpticsGroup> first;
  bool has_voltage = false;
  bool has_cs = false;
  bool has_amplitude_contrast = false;
};

/// Looks only at the tables before the line `end`.
OpticsTable read_optics_table(const std::filesystem::path& path, const ParticleRequest& request,
                              std::size_t end = SIZE_MAX);

/// The columns by which a request selects and weighs the rows.
class SelectionColumns {
 public:
  /// Refuses a table that lacks one.
  SelectionColumns(const StarReader& table, const ParticleRequest& request);

  /// Counts the current row, and gives its record if it is selected and enabled.
  std::optional<ParticleRecord> count_row(const StarReader& table,
                                          ParticleCollector& collector) const;
  [[nodiscard]] float weight(const StarReader& table) const;

 private:
  StarReader::Column weight_, merit_, half_, class_, enabled_;
  std::vector<std::pair<std::size_t, const std::vector<std::string>*>> values_;
};

/// The columns of a particle's own part of the CTF.
class DefocusColumns {
 public:
  explicit DefocusColumns(const StarReader& table);

  [[nodiscard]] bool has_defocus() const { return u_.has_value(); }
  [[nodiscard]] bool has_defocus_v() const { return v_.has_value(); }

  /// Whether the current row has neither a defocus nor a phase shift.
  [[nodiscard]] bool are_zero(const StarReader& table) const;

  /// Needs has_defocus().
  void read(const StarReader& table, const OpticsGroup& optics, ParticleImage& particle) const;

 private:
  StarReader::Column u_, v_, angle_, phase_shift_, plate_phase_, b_factor_, scale_, root_scale_;
};

}  // namespace asterism::io
