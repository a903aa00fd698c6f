#include "scan/options.hpp"

#include "base/options.hpp"
#include "io/core/image_layout.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::scan {

Signal signal_of(const ScanOptions& o) {
  const bool has_open_beam = !o.flats.empty() || o.air_region;
  return o.sinograms && o.signal == Signal::counts && !has_open_beam ? Signal::line_integrals
                                                                     : o.signal;
}

void check_options(const ScanOptions& o) {
  refuse_if(o.input.empty(), "no input is named; give one with `scan.input`");
  refuse_if(o.overall_angle == 0,
            "`scan.overall_angle` is 0; expected the range of the views in degrees");
  refuse_if(o.overall_angle && !o.angles.empty(),
            "`scan.angles` and `scan.overall_angle` both give the angles");
  refuse_if(o.ring_window.value_or(1) % 2 == 0,
            "`scan.ring_window` needs an odd number of columns");
  refuse_if(!o.delta_beta && (o.energy || o.distance),
            "`scan.energy` and `scan.distance` need `scan.delta_beta`");
  refuse_if(signal_of(o) != Signal::counts &&
                !(o.flats.empty() && o.flats_after.empty() && o.darks.empty()),
            "`scan.flats` and `scan.darks` do not apply to `scan.signal = transmission` or "
            "`scan.signal = line_integrals`, and a `scan.sinograms` needs `scan.flats` or "
            "`scan.air_region` to be taken for counts");
  refuse_if(signal_of(o) == Signal::line_integrals && o.delta_beta,
            "`scan.delta_beta` needs counts or `scan.signal = transmission`, not line integrals");
  for (const auto& [from, to, step] : o.views) {
    if (from < 0 || to <= from || step < 1) {
      fail_input(
          "`scan.views` is {},{},{}, which is empty; expected from,to,step with 'to' beyond 'from'",
          from, to, step);
    }
  }
}

void check_options(const SliceFormat& format, const std::string& output) {
  const bool is_integer = format.type != OutputType::float32;
  refuse_if(format.window && !is_integer, "`format.window` needs `format.type` uint16 or uint8");
  refuse_if(is_integer && output.empty(), "`format.type` needs a named output");
  const std::string extension = io::extension_of(output);
  refuse_if(
      format.type == OutputType::uint8 && (extension == "mrc" || extension == "rec"),
      "`format.type = uint8` does not fit MRC2014, whose bytes are signed; use uint16, or .tif");
  if (!format.window) return;
  const auto [low, high] = *format.window;
  if (!(static_cast<float>(high) - static_cast<float>(low) > 1e-30F))
    fail_input("`format.window` is {},{}; expected the lower value first", low, high);
}

void check_tolerance_and_bounds(std::optional<double> tolerance, std::optional<double> minimum,
                                std::optional<double> maximum) {
  if (tolerance && !(*tolerance > 0 && *tolerance < 1))
    fail_input("`tolerance` is {}; expected a fraction between 0 and 1", *tolerance);
  if (minimum && maximum && *minimum > *maximum)
    fail_input("`minimum` is {}, above `maximum`, which is {}", *minimum, *maximum);
}

bool has_arrays(const ScanOptions& scan, std::vector<const Input*> others) {
  others.insert(others.end(),
                {&scan.input, &scan.flats, &scan.flats_after, &scan.darks, &scan.angles});
  return std::ranges::any_of(others, [](const Input* input) { return input->array.has_value(); });
}

std::string role_of(const Input& input) {
  return input.empty() ? "not given" : "given" + io::Hdf5Name(input.name).path;
}

void check_tilt(std::string_view option, double degrees) {
  if (!(degrees > 0 && degrees < 180))
    fail_input("{} is {}; expected degrees between 0 and 180, where 90 is tomography", option,
               degrees);
}

GridAxis axis_of(std::string_view option, const Range& range) {
  for (const double value : {range.from, range.to, range.step})
    check_range(option, value, -furthest_place, furthest_place);
  // A step that was rounded to a few digits must not add a slice.
  const double count = std::ceil((range.to - range.from) / range.step - 1e-4);
  if (range.step == 0 || !(count >= 1)) {
    fail_input("{} is {},{},{}, which is empty; expected from,to,step with 'to' beyond 'from'",
               option, range.from, range.to, range.step);
  }
  if (count > io::longest_side)
    fail_input("{} has {:.0f} values; the most is {}", option, count, io::longest_side);
  return {range.from, range.step, static_cast<int>(count)};
}

}  // namespace asterism::scan

namespace asterism {

OptionTable options_of(ScanOptions& o) {
  TableBuilder table;
  table.heading("Scan");
  table.add("input", "-i,--input", &o.input,
            "DXchange, NXtomo, TIFF or MRC; file.h5::/path, a folder, or a quoted pattern");
  table.add("flats", "--flats", &o.flats, "Open-beam frames, named in the same ways",
            {.otherwise = "from the input"});
  table.add("flats_after", "--flats-after", &o.flats_after,
            "Those taken after the views; the two series are interpolated");
  table.add("darks", "--darks", &o.darks, "Dark frames", {.otherwise = "from the input, or zero"});
  table.add("angles", "--angles", &o.angles,
            "A text or .npy file, file.txt::COLUMN, or file.h5::/path",
            {.otherwise = "from the input"});
  table.add("angle_unit", "--angle-unit", choice(o.angle_unit, {"degrees", "radians"}),
            "The unit of the angles", {.otherwise = "the file's own, or degrees"});
  table.add(
      "overall_angle", "--overall-angle", &o.overall_angle,
      "Even steps over this angle; negative reverses",
      {.unit = "degrees", .range = {{-1e6, 1e6}}, .otherwise = "180 or 360, as the views show"});
  table.add("views", "--views", {},
            "Only these, counted from 0; TO is left out, and several ranges may follow",
            {.otherwise = "all", .form = "FROM,TO[,STEP]"});
  table.add("image_keys", "--image-keys", &o.image_keys, "file.h5::/path of NXtomo's image_key",
            {.otherwise = "from the input"});
  table.add("signal", "", choice(o.signal, {"counts", "transmission", "line-integrals"}),
            "What the pixels hold");
  table.add("sinograms", "--sinogram", &o.sinograms,
            "Each page is a sinogram; of line integrals, unless `scan.signal = transmission`, "
            "`scan.flats` or `scan.air_region` is given");

  table.heading("Pre-processing");
  table.add(
      "zinger_threshold", "--remove-zingers", &o.zinger_threshold,
      "Replace spots that exceed the median around them by this fraction",
      {.range = {{0.001, 100}}, .alone = "0.1", .reminder = "a fraction of the pixels around"});
  table.add("air_region", "--air-region", &o.air_region,
            "Columns that never see the sample, without TO. They correct the dose, and stand for "
            "missing flats",
            {.form = "COLUMN_FROM,TO"});
  table.add("subtracts_background", "--subtract-background", &o.subtracts_background,
            "Take the level at the edge of each row for that of air");
  table.add("bin", "--bin", &o.bin,
            "Average N x N pixels; all other options stay in detector pixels",
            {.range = {{1, 64}}});
  table.add("ring_window", "--remove-rings", &o.ring_window,
            "By sorting, with a median over this many columns; -1 takes 21, or fewer if the views "
            "are under 512 wide",
            {.range = {{3, 91}}, .alone = "-1"});
  table.add("delta_beta", "--delta-beta", &o.delta_beta, "Apply Paganin's filter for this material",
            {.range = {{1e-3, 1e7}}});
  table.add("energy", "--energy", &o.energy, "The photons' energy",
            {.unit = "keV",
             .range = {{0.01, 2000}},
             .otherwise = "from the input",
             .reminder = "in keV"});
  table.add("distance", "--distance", &o.distance, "From the sample to the detector",
            {.unit = "metres",
             .range = {{1e-9, 1000}},
             .otherwise = "from the input",
             .reminder = "in metres"});
  table.add("pixel_size", "--pixel-size", &o.pixel_size,
            "Makes the values per metre, not per pixel",
            {.unit = "metres", .range = {{1e-12, 0.1}}, .reminder = "in metres"});
  return table.rows();
}

OptionTable options_of(SliceFormat& o) {
  TableBuilder table;
  table.heading("Slices");
  table.add("type", "--output-type", choice(o.type, {"float32", "uint16", "uint8"}),
            "The type of the stored voxels");
  table.add("window", "--output-window", &o.window,
            "The values that become 0 and the largest integer",
            {.range = {{-1e30, 1e30}},
             .otherwise = "the least and the most of all slices",
             .form = "MIN,MAX"});
  table.add("circular_mask", "--circular-mask", &o.circular_mask,
            "Set voxels to 0 beyond this fraction of the field of view's radius",
            {.range = {{0.01, 2}}, .alone = "1"});
  return table.rows();
}

}  // namespace asterism
