#include "operations/integrate/inputs/detector_frames.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "frames/monitor.hpp"
#include "io/beamline/nexus_detector.hpp"

// The monitor and the wavelength of each frame.
namespace asterism::integrate {
namespace {

constexpr frames::UnlitFrames unlit_words{
    "whose curve is therefore empty", "whose curves are therefore empty", "gets an empty curve"};

// In keV or in Å, whichever unit a data set states. A 0 stands for a value that is yet to come.
template <bool is_energy>
std::vector<double> read_in_unit(const std::string& text) {
  std::vector<double> values = frames::read_number_file(text);
  const io::Hdf5Name name(text);
  const std::string unit =
      name.path.empty() ? "" : io::Hdf5File(name.file).attribute(name.path, "units");
  if (unit.empty()) return values;
  for (double& value : values) {
    const std::optional<double> metres = io::wavelength_from(value, unit);
    if (!metres)
      fail_input("{} has the unit '{}'; expected angstrom, nm, m, keV or eV", text, unit);
    if (value != 0) value = is_energy ? 1e-10 * kev_angstroms / *metres : 1e10 * *metres;
  }
  return values;
}

std::vector<double> read_given_wavelengths(const frames::Source& source,
                                           const IntegrateOptions& options) {
  const bool is_energy = !options.energies.empty();
  const Input& input = is_energy ? options.energies : options.wavelengths;
  const std::string_view option = is_energy ? "`energies`" : "`wavelengths`";
  std::vector<double> values = read_frame_values(
      source, option, input, is_energy ? read_in_unit<true> : read_in_unit<false>);
  // No X-ray has an energy or a wavelength beyond these ends, which tell of another unit.
  const auto [least, most] = is_energy ? std::pair(0.1, 1000.0) : std::pair(0.0124, 124.0);
  for (int frame = source.first; double& value : values) {
    // Headers give metres.
    if (!is_energy && value > 0 && value < 1e-7) value *= 1e10;
    if (value < least || value > most) {
      fail_input("{} {} is {} for {}; expected {} to {} {}", option, input.name, value,
                 source.frames->name_of(frame), least, most, is_energy ? "keV" : "Å");
    }
    value = 1e-10 * (is_energy ? kev_angstroms / value : value);
    ++frame;
  }
  return values;
}

// A monochromator's reading jitters and drifts, and a calibration may know the wavelength better.
bool is_energy_scan(const Interval& stated, std::optional<double> calibrated) {
  const double own = calibrated.value_or(stated.low);
  const double offset = std::max({stated.low - own, own - stated.high, 0.0});
  return stated.length() > std::clamp(offset, 1e-4 * stated.low, 1e-2 * stated.low);
}

}  // namespace

void DetectorFrames::read_own_wavelengths(const RunOptions& run) {
  if (!may_use_own_wavelengths) return;
  const bool was_scan = is_energy_scan(stated_wavelengths, calibrated_wavelength);
  for (const io::Origin& origin : source.frames->about.origins) {
    if (const std::optional<double> own = origin.notes.wavelength)
      stated_wavelengths.include({*own, *own});
  }
  std::vector<double> values(static_cast<std::size_t>(source.count));
  for (int frame = source.first; double& own : values)
    own = source.frames->about.origin_of(frame++).notes.wavelength.value_or(0);
  const Interval& stated = stated_wavelengths;
  if (!is_energy_scan(stated, calibrated_wavelength)) return;
  const std::string found = fmt::format("the frames' wavelengths differ, from {:.6g} to {:.6g} Å",
                                        1e10 * stated.low, 1e10 * stated.high);
  if (const auto lacking = std::ranges::find(values, 0); lacking != values.end()) {
    fail_input("{}, but {} states none; give `wavelengths`, or one `wavelength` for all", found,
               source.frames->name_of(source.first + static_cast<int>(lacking - values.begin())));
  }
  if (const auto own = calibrated_wavelength;
      own && (stated.low > 5 * *own || stated.high < *own / 5)) {
    fail_input(
        "{}, but the calibration's is {:.6g} Å; give `wavelengths` in Å, or one `wavelength`",
        found, 1e10 * *own);
  }
  if (!was_scan) log(run, LogLevel::info, "{}; each frame's own is used", found);
  wavelengths = std::move(values);
}

void DetectorFrames::read_values(const IntegrateOptions& options, const RunOptions& run) {
  if (!options.wavelengths.empty() || !options.energies.empty()) {
    wavelengths = read_given_wavelengths(source, options);
    source.count = static_cast<int>(wavelengths.size());
  }
  read_own_wavelengths(run);
  factors =
      source.count > 0 ? read_monitors(source, monitor, unlit_words, run) : std::vector<double>();
  for (double& factor : factors) factor *= options.normalization_factor;
  source.count = static_cast<int>(factors.size());
  if (!wavelengths.empty()) wavelengths.resize(factors.size());
}

std::vector<double> factors_of_batch(std::vector<double> monitors, std::size_t frames,
                                     const IntegrateOptions& options, const RunOptions& run) {
  std::vector<double> factors = check_monitors(std::move(monitors), frames, unlit_words, run);
  for (double& factor : factors) factor *= options.normalization_factor;
  return factors;
}

}  // namespace asterism::integrate
