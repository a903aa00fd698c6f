#pragma once

#include "asterism/scan.hpp"
#include "base/grid_axis.hpp"
#include "base/options.hpp"

namespace asterism::scan {

/// The `ring_window` that asks for one to suit the detector, and what a wide detector then gets.
inline constexpr int ring_window_by_width = -1;
inline constexpr int widest_usual_ring_window = 21;

/// In pixels, of any place that an option gives.
inline constexpr double furthest_place = 1e6;

/// The rows of an operation's table for the axis, and for the output.
template <class Options>
void add_axis_options(TableBuilder& table, Options& o) {
  table.add("centre_y", "--center", &o.centre_y, "",
            {.range = {{-furthest_place, furthest_place}}});
  table.add("roll_angle", "--roll-angle", &o.roll_angle,
            "Of the axis about the beam; auto measures it",
            {.unit = "degrees", .range = {{-180, 180}}, .otherwise = "0", .form = "DEGREES|auto"});
  table.add("find_roll", "", &o.find_roll, "Measure the roll");
  table.add("half_acquisition", "--half-acquisition", &o.half_acquisition,
            "A whole turn with the axis near an edge",
            {.otherwise = "if the file or the views show it"});
  table.add("detects_half_acquisition", "--no-half-acquisition", &o.detects_half_acquisition,
            "Never take the scan for one", {.is_negated = true});
}

template <class Options>
void add_output_options(TableBuilder& table, Options& o) {
  table.heading("Slices");
  table.add("output", "-o,--output", &o.output,
            ".tif, .h5, .mrc, or slice-%05d.tif for a file each");
  table.nest("format", options_of(o.format));
}

/// These two refuse what is wrong whatever the scan, beyond the ranges.
void check_options(const ScanOptions& options);
void check_options(const SliceFormat& format, const std::string& output);

/// For an iterative operation's options of these names.
void check_tolerance_and_bounds(std::optional<double> tolerance, std::optional<double> minimum,
                                std::optional<double> maximum);
/// Whether any input of the scan, or any of the others, is an array and not a file.
bool has_arrays(const ScanOptions& scan, std::vector<const Input*> others);
/// For settings. The files count among the inputs, wherever they are; this says what each is used
/// for.
std::string role_of(const Input& input);

void check_tilt(std::string_view option, double degrees);
/// Refuses a range that is empty or too long.
GridAxis axis_of(std::string_view option, const Range& range);

/// What the pixels hold. Sinograms that have nothing to divide by hold line integrals.
Signal signal_of(const ScanOptions& options);

}  // namespace asterism::scan
