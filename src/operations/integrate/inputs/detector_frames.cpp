#include "operations/integrate/inputs/detector_frames.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "io/core/file_series.hpp"
#include "operations/integrate/problem.hpp"

namespace asterism::integrate {
namespace {

using frames::listed;
using Images = std::shared_ptr<const std::vector<float>>;

// The files of a single pattern, if there are that many.
std::vector<Input> one_for_each(const std::vector<Input>& given, std::size_t count) {
  if (count < 2 || given.size() != 1 || given.front().array) return given;
  const std::vector<std::string> files = frames::expand_pattern(given.front().name);
  return files.size() == count ? std::vector<Input>(files.begin(), files.end()) : given;
}

void describe_geometry(const Poni& poni, const detector::Detector& detector,
                       const RunOptions& run) {
  log(run, LogLevel::info, "{} with pixels of {:.6g} x {:.6g} µm in orientation {}, at {:.6g} m{}",
      detector.name.empty() ? "a detector" : detector.name, 1e6 * detector.pixel[0],
      1e6 * detector.pixel[1], poni.orientation, poni.distance,
      poni.wavelength ? fmt::format(", wavelength {:.6g} Å", 1e10 * *poni.wavelength) : "");
  if (!detector.name.empty() && !detector.is_known())
    log(run, LogLevel::warning,
        "the detector {} is not a known one, so any gaps need a `frames.mask`", detector.name);
}

/// The opening of an integration's input, step by step.
class DetectorOpener {
 public:
  DetectorOpener(runtime::Run& run, const IntegrateOptions& options)
      : run_(run),
        options_(options),
        ponis_(resolve_calibrations(options, run.options())),
        detectors_(ponis_.begin(), ponis_.end()),
        masks_(one_for_each(frames::masks_of(options.frames), ponis_.size())),
        inputs_(options.frames.inputs) {
    // The files of a pattern are one input, unless they have corrections of their own.
    if (std::max({masks_.size(), options.more_darks.size() + 1, options.more_flats.size() + 1,
                  options.more_variances.size() + 1}) > 1)
      inputs_ = one_for_each(inputs_, ponis_.size());
    has_input_for_each_ = ponis_.size() > 1 && inputs_.size() == ponis_.size();
    if (has_input_for_each_ && masks_.size() > 1)
      log(run.options(), LogLevel::info, "each input has its own `frames.mask`");
  }

  Detectors open(const detector::Unit& unit, const frames::Opening& opening) {
    refuse_if(ponis_.size() > 1 && (opening.stream || options_.follow),
              "frames that are yet to arrive cannot be merged; give one `poni`");
    const std::size_t inputs = has_input_for_each_ ? ponis_.size() : 1;
    int frames = 0;
    for (std::size_t i = 0; i < inputs; ++i) {
      frames::Source& source = all_.inputs.emplace_back(open_input(i, opening)).source;
      if (has_input_for_each_) source.series = {frames::WiderSeries::Kind::merged, frames};
      frames += source.frames->about.count;
    }
    if (ponis_.size() > 1) has_input_for_each_ ? check_frame_counts() : check_one_frame_each();
    for (DetectorFrames& input : all_.inputs) {
      if (has_input_for_each_) input.source.series.total = frames;
      // The lists for arriving frames may not reach them yet.
      options_.follow ? input.read_own_wavelengths(run_.options())
                      : input.read_values(options_, run_.options());
    }
    for (std::size_t i = 0; i < ponis_.size(); ++i) add_geometry(i, unit);
    run_.log_stage("opened the frames");
    return std::move(all_);
  }

 private:
  // Those of an option's values that are meant for one input.
  [[nodiscard]] std::vector<Input> share_of(std::string_view option, std::vector<Input> given,
                                            std::size_t input, bool can_be_combined) const {
    if (given.size() < 2) return given;
    if (has_input_for_each_ && given.size() == ponis_.size()) return {given[input]};
    if (can_be_combined && !has_input_for_each_ && given.size() != ponis_.size()) return given;
    fail_input(
        "{} is given {} times; expected it once{}", option, given.size(),
        ponis_.size() == 1 ? "" : ", or once for each `poni` if each also has an input of its own");
  }

  [[nodiscard]] Images read_image(frames::Role role, const std::vector<Input>& given, std::size_t i,
                                  const frames::Source& source,
                                  Images DetectorFrames::*member) const {
    const std::vector<Input> own =
        share_of(role == frames::Role::dark ? "`dark`" : "`flat`", given, i, true);
    // Many places of one detector share its image.
    if (i > 0 && given.size() == 1) {
      const DetectorFrames& last = all_.inputs.back();
      if (last.source.frames->about.width == source.frames->about.width &&
          last.source.mask.size() == source.mask.size())
        return last.*member;
    }
    std::vector<float> image = source.read_image(role, own, run_.options());
    return image.empty() ? nullptr : std::make_shared<std::vector<float>>(std::move(image));
  }

  [[nodiscard]] std::shared_ptr<const io::Frames> open_variances(std::size_t i,
                                                                 const frames::Source& source,
                                                                 bool is_arriving) const {
    const std::vector<Input> own =
        share_of("`variance`", listed(options_.variance, options_.more_variances), i, false);
    if (own.empty()) return nullptr;
    auto images = source.open_images("`variance`", own, io::Content::frames, run_.options()).frames;
    const int count = images->about.count;
    if (count == 1 || (count == source.frames->about.count && !is_arriving)) return images;
    fail_input("`variance` {} has {} images; expected one{}", own.front().name, count,
               is_arriving
                   ? ", because the frames are yet to arrive"
                   : fmt::format(", or one for each of the {} frames", source.frames->about.count));
  }

  DetectorFrames open_input(std::size_t i, const frames::Opening& opening) {
    const IntegrateOptions& o = options_;
    FrameOptions own = o.frames;
    if (has_input_for_each_) own.inputs = {inputs_[i]};
    if (o.follow) own.range.reset();
    own.more_masks = share_of("`frames.mask`", masks_, i, true);
    own.mask = {};
    DetectorFrames input{open_source(run_.engine(), own, detectors_[i], run_.options(), opening)};
    const frames::Source& source = input.source;
    log(run_.options(), i < most_described ? LogLevel::info : LogLevel::detail, "{}",
        source.describe());
    for (const Input& monitor : share_of("`monitor`", listed(o.monitor, o.more_monitors), i, false))
      input.monitor = monitor;
    input.flat = read_image(frames::Role::flat, listed(o.flat, o.more_flats), i, source,
                            &DetectorFrames::flat);
    input.dark = read_image(frames::Role::dark, listed(o.dark, o.more_darks), i, source,
                            &DetectorFrames::dark);
    input.variances = open_variances(i, source, o.follow || opening.stream);
    input.calibrated_wavelength = ponis_[i].wavelength;
    input.may_use_own_wavelengths =
        !o.wavelength && o.wavelengths.empty() && o.energies.empty() &&
        (has_input_for_each_ || std::ranges::all_of(ponis_, [&](const Poni& poni) {
           return poni.wavelength == ponis_[0].wavelength;
         }));
    return input;
  }

  void check_frame_counts() const {
    const frames::Source& first = all_.inputs.front().source;
    for (const DetectorFrames& input : all_.inputs) {
      if (options_.sum || input.source.count == first.count) continue;
      fail_input(
          "{} has {} frames and {} has {}; merging them frame by frame needs the same number, and "
          "`sum` merges all into one curve",
          first.frames->about.name, first.count, input.source.frames->about.name,
          input.source.count);
    }
  }

  void check_one_frame_each() const {
    const frames::Source& source = all_.inputs.front().source;
    if (std::cmp_not_equal(source.count, ponis_.size())) {
      fail_input(
          "there are {} of `poni`, {} inputs and {} frames; expected one `poni`, one for "
          "each input, or one for each frame",
          ponis_.size(), options_.frames.inputs.size(), source.count);
    }
    for (std::size_t i = 1; i < ponis_.size(); ++i) {
      const detector::Detector& own = detectors_[i];
      if (own.name == detectors_[0].name && own.shape == detectors_[0].shape) continue;
      fail_input("{} and {} have different detectors, so each needs an input of its own",
                 ponis_[0].name, ponis_[i].name);
    }
  }

  void resolve_wavelength(std::size_t i, const DetectorFrames& input) {
    std::optional<double>& wavelength = ponis_[i].wavelength;
    if (!input.wavelengths.empty()) {
      wavelength = input.wavelengths[has_input_for_each_ ? 0 : i];
    } else if (!options_.wavelengths.empty() || !options_.energies.empty()) {
      // A stand-in: each frame that arrives brings its own.
      wavelength = wavelength.value_or(1e-10);
    } else if (i > 0 && !has_input_for_each_) {
      if (!wavelength) wavelength = ponis_[0].wavelength;
    } else if (input.may_use_own_wavelengths) {
      wavelength = input.source.resolve_wavelength(wavelength, run_.options());
    }
  }

  void add_geometry(std::size_t i, const detector::Unit& unit) {
    const std::size_t number = has_input_for_each_ ? i : 0;
    const DetectorFrames& input = all_.inputs[number];
    const io::Frames::Description& about = input.source.frames->about;
    resolve_wavelength(i, input);
    const Poni& poni = ponis_[i];
    const detector::Detector& detector = detectors_[i];
    if (i < most_described) describe_geometry(poni, detector, run_.options());
    if (unit.power != 0 && !poni.wavelength) {
      fail_input(
          "`unit` {} needs a wavelength, and {} has none; give `wavelength = a length`, or use "
          "2th_deg",
          unit.name, poni.name);
    }
    Layout layout{{static_cast<std::size_t>(about.width), static_cast<std::size_t>(about.height)},
                  make_geometry(poni, detector, about.width, about.height, unit),
                  splitting_of(options_),
                  input.source.mask};
    layout.geometry.corrects_solid_angle = options_.solid_angle;
    layout.geometry.corrects_polarization = options_.polarization.has_value();
    layout.geometry.polarization = options_.polarization.value_or(0);
    if (input.flat) layout.flat = *input.flat;
    if (input.dark) layout.dark = *input.dark;
    const bool is_one_frame = ponis_.size() > 1 && !has_input_for_each_;
    // Pixels of several sizes, or at several distances, compare only by their true solid angles.
    const bool is_absolute = ponis_.size() > 1 && options_.solid_angle;
    all_.geometries.push_back(
        {poni, number, is_one_frame ? Span{static_cast<int>(i), 1} : Span{0, input.source.count},
         layout,
         is_absolute ? detector.pixel[0] * detector.pixel[1] / (poni.distance * poni.distance)
                     : 1});
  }

  static constexpr std::size_t most_described = 4;

  runtime::Run& run_;
  const IntegrateOptions& options_;
  std::vector<Poni> ponis_;
  std::vector<detector::Detector> detectors_;
  std::vector<Input> masks_;
  std::vector<Input> inputs_;
  bool has_input_for_each_ = false;
  Detectors all_;
};

}  // namespace

std::vector<Poni> resolve_calibrations(const IntegrateOptions& o, const RunOptions& run) {
  refuse_if(o.calibration ? !o.more_ponis.empty() : !o.more_calibrations.empty(),
            "the calibrations must all be files, or all be values");
  refuse_if(!o.calibration && o.poni.empty(), "there is no calibration; give `poni`");
  std::vector<Poni> ponis;
  const auto add = [&](const std::optional<Poni>& value, const std::filesystem::path& file) {
    Poni& poni = ponis.emplace_back(detector::resolve_calibration(value, file, o.orientation, run));
    if (o.wavelength) poni.wavelength = *o.wavelength / 1e10;
  };
  const auto add_files = [&](const std::filesystem::path& name) {
    std::error_code absent;
    if (std::filesystem::exists(name, absent)) return add({}, name);
    for (const std::filesystem::path& file : io::list_series(name)) add({}, file);
  };
  o.calibration ? add(o.calibration, o.poni) : add_files(o.poni);
  std::ranges::for_each(o.more_ponis, add_files);
  for (const Poni& value : o.more_calibrations) add(value, {});
  return ponis;
}

Detectors open_detectors(runtime::Run& run, const IntegrateOptions& options,
                         const detector::Unit& unit, const frames::Opening& opening) {
  return DetectorOpener(run, options).open(unit, opening);
}

}  // namespace asterism::integrate
