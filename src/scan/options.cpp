#include "scan/options.hpp"

#include "base/checks.hpp"
#include "io/core/text.hpp"

namespace asterism::scan {

Signal signal_of(const ScanOptions& o) {
  const bool has_open_beam = !o.flats.empty() || o.air_region;
  return o.sinograms && o.signal == Signal::counts && !has_open_beam ? Signal::line_integrals
                                                                     : o.signal;
}

void check_options(const ScanOptions& o) {
  refuse_if(o.input.empty(), "no input is named; give one with -i");
  check_range("--overall-angle", o.overall_angle, -1e6, 1e6);
  refuse_if(o.overall_angle == 0,
            "--overall-angle is 0; expected the range of the views in degrees");
  refuse_if(o.overall_angle && !o.angles.empty(),
            "--angles and --overall-angle both give the angles");
  check_range("--remove-rings", o.ring_window, 3, 91);
  refuse_if(o.ring_window.value_or(1) % 2 == 0, "--remove-rings needs an odd number of columns");
  check_range("--remove-zingers, a fraction of the pixels around,", o.zinger_threshold, 0.001, 100);
  check_range("--bin", o.bin, 1, 64);
  check_range("--delta-beta", o.delta_beta, 1e-3, 1e7);
  check_range("--energy, in keV,", o.energy, 0.01, 2000);
  check_range("--distance, in metres,", o.distance, 1e-9, 1000);
  check_range("--pixel-size, in metres,", o.pixel_size, 1e-12, 0.1);
  refuse_if(!o.delta_beta && (o.energy || o.distance), "--energy and --distance need --delta-beta");
  refuse_if(signal_of(o) != Signal::counts &&
                !(o.flats.empty() && o.flats_after.empty() && o.darks.empty()),
            "--flats and --darks do not apply to --transmission or --line-integrals, and a "
            "--sinogram needs --flats or --air-region to be taken for counts");
  refuse_if(signal_of(o) == Signal::line_integrals && o.delta_beta,
            "--delta-beta needs counts or --transmission, not line integrals");
  for (const auto& [from, to, step] : o.views) {
    if (from < 0 || to <= from || step < 1) {
      fail_input(
          "--views is {},{},{}, which is empty; expected from,to,step with 'to' beyond 'from'",
          from, to, step);
    }
  }
}

void check_options(const SliceFormat& format, const std::string& output) {
  check_range("--circular-mask", format.circular_mask, 0.01, 2);
  const bool is_integer = format.type != OutputType::float32;
  refuse_if(format.window && !is_integer, "--output-window needs --output-type uint16 or uint8");
  refuse_if(is_integer && output.empty(), "--output-type needs a named output");
  const std::string extension = io::extension_of(output);
  refuse_if(
      format.type == OutputType::uint8 && (extension == "mrc" || extension == "rec"),
      "--output-type uint8 does not fit MRC2014, whose bytes are signed; use uint16, or .tif");
  if (!format.window) return;
  const auto [low, high] = *format.window;
  for (const double end : {low, high}) check_range("--output-window", end, -1e30, 1e30);
  if (!(static_cast<float>(high) - static_cast<float>(low) > 1e-30F))
    fail_input("--output-window is {},{}; expected the lower value first", low, high);
}

}  // namespace asterism::scan
