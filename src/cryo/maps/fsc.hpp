#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "asterism/fsc.hpp"
#include "base/files/output_plan.hpp"
#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

inline const OutputKind fsc_plot_kind{
    "an FSC plot", {R"x(rotate(-90)" text-anchor="middle">Fourier shell correlation<)x"}};

inline constexpr double gold_standard = 0.143;

/// Radii are rounded to the nearest shell. A shell in which either map is empty gives 0.
FscCurve correlate_shells(const runtime::Engine& engine, const io::Map& first,
                          const io::Map& second, double pixel_size);

/// The FSC within a mask, less the correlation that the mask adds, which shows when the maps'
/// phases are made random at high resolution. It leaves both maps multiplied by the mask.
FscCurve correlate_within_mask(const runtime::Engine& engine, const RunOptions& run,
                               const io::Map& first, const io::Map& second, const io::Map& mask,
                               double pixel_size, bool force_mask);

std::string draw_fsc(const FscCurve& curve, const std::string& title);

inline const OutputKind fsc_table_kind{"an FSC table", {"# Asterism, FSC table"}};

/// With RELION's labels, so that both RELION's --fsc and read_fsc_table() can read it.
std::string format_fsc_table(const FscCurve& curve);

/// The table's curve at each shell of a map, whose `pixel_size` is 0 if it is not known. What the
/// table leaves out counts as noise, as in RELION.
std::vector<double> read_fsc_table(const std::filesystem::path& path, int box, double pixel_size);

}  // namespace asterism::cryo
