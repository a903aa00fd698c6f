#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "asterism/fsc.hpp"
#include "base/files/output_plan.hpp"
#include "io/images/map.hpp"
#include "io/particles/star_writer.hpp"
#include "io/plots/svg.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

inline const OutputKind fsc_plot_kind{
    "an FSC plot", {R"x(rotate(-90)" text-anchor="middle">Fourier shell correlation<)x"}};

inline constexpr double gold_standard = 0.143;

/// Radii are rounded to the nearest shell.
inline std::size_t shell_of(std::size_t squared_radius) {
  return (static_cast<std::size_t>(std::sqrt(static_cast<double>(4 * squared_radius))) + 1) / 2;
}

/// A shell in which either map is empty gives 0. A `mask`, if there is one, multiplies both.
FscCurve correlate_shells(const runtime::Engine& engine, const io::Map& first,
                          const io::Map& second, double pixel_size,
                          std::span<const float> mask = {});

/// The FSC within a mask, less the correlation that the mask adds, which shows when the maps'
/// phases are made random at high resolution.
struct CorrectedFsc {
  /// Whether the mask alone gives a sizeable FSC at the resolution.
  [[nodiscard]] bool is_too_tight() const;

  FscCurve curve;
  /// One beyond the last if the unmasked FSC stays high, so that nothing is corrected.
  std::size_t first_random_shell;
};

CorrectedFsc correlate_within_mask(const runtime::Engine& engine, const io::Map& first,
                                   const io::Map& second, const io::Map& mask,
                                   const FscCurve& unmasked, double randomise_below = 0.8);

/// Warns of a mask that does harm. Returns the corrected curve, or the unmasked one if that reaches
/// further and the mask is not forced.
FscCurve judge_mask(const RunOptions& run, const CorrectedFsc& corrected, bool force_mask);

io::LineChart chart_of(const FscCurve& curve, const std::string& title);

/// The columns of a STAR table that say where each shell lies, and the curves of a mask.
std::vector<io::StarColumn> shell_columns(const FscCurve& curve);
void add_mask_columns(const MaskedFsc& mask, std::vector<io::StarColumn>& columns);

inline const OutputKind fsc_table_kind{"an FSC table", {"# Asterism, FSC table"}};

/// With RELION's labels, so that both RELION's --fsc and read_fsc_table() can read it.
std::string format_fsc_table(const FscCurve& curve);

/// The table's curve at each shell of a map, whose `pixel_size` is 0 if it is not known. What the
/// table leaves out counts as noise, as in RELION.
std::vector<double> read_fsc_table(const std::filesystem::path& path, int box, double pixel_size);

}  // namespace asterism::cryo
