#pragma once

#include <string>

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

std::string draw_fsc(const FscCurve& curve, const std::string& title);

}  // namespace asterism::cryo
