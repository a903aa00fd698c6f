#include "frames/pixel_rules.hpp"

#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "base/log.hpp"

namespace asterism::frames {
namespace {

/// What one frame shows of how its detector's markers were kept.
struct MarkerEvidence {
  MarkerEvidence(const io::Frames& frames, int frame,
                 const std::optional<detector::Detector>& detector) {
    const io::PixelType stored = frames.about.origin_of(frame).stored;
    std::vector<float> values(frames.pixels());
    frames.read(frame, 0, io::PixelBuffer::of(values));
    std::vector<std::uint8_t> gaps(values.size());
    if (detector) detector->mask_blind_pixels(frames.about.width, gaps);
    float least = INFINITY;
    float greatest = -INFINITY;
    std::size_t below_markers = 0;
    std::size_t gap_markers = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float value = values[i];
      if (gaps[i] != 0) {
        has_gaps = true;
        least = std::min(least, value);
        greatest = std::max(greatest, value);
      } else if (value < 0 && value > -0x1p31F) {
        below_markers += value < -3 || (is_float(stored) && value != std::floor(value)) ? 1 : 0;
        gap_markers += value == -1 ? 1 : 0;
      }
    }
    if (least == greatest) gap_value = least;
    // Gaps that have cancelled to 0 leave no reason for -1 elsewhere.
    const std::size_t few = 3 + values.size() / 10000;
    has_negative_data = below_markers > few || (gap_value == 0 && gap_markers > 10 * few);
  }

  bool has_gaps = false;
  /// Set if all the gaps hold the same.
  std::optional<float> gap_value;
  bool has_negative_data = false;
};

}  // namespace

PixelRules::PixelRules(const FrameOptions& options, const detector::Detector& detector)
    : detector_(detector), valid_range_(options.valid_range), is_dectris_(detector.has_markers()) {
  refuse_if(options.delta_dummy && !options.dummy, "`frames.delta_dummy` needs `frames.dummy`");
  if (valid_range_ && !((*valid_range_)[0] <= (*valid_range_)[1])) {
    fail_input("`frames.valid_range` is {}; expected the least and then the greatest valid value",
               fmt::join(*valid_range_, ","));
  }
  const double reach = options.delta_dummy.value_or(0);
  if (const auto own = detector.dummies()) dummies_ = {(*own)[0], (*own)[1]};
  if (options.dummy) dummies_ = {*options.dummy - reach, *options.dummy + reach};
}

std::optional<detector::Detector> PixelRules::inspect(const io::Frames& frames,
                                                      std::optional<int> sample,
                                                      const RunOptions& run) {
  const io::Frames::Description& about = frames.about;
  check_dummies(frames, run);
  const bool is_named = detector_.is_known();
  const std::optional<detector::Detector> model =
      is_named ? detector_ : detector_.recognise({about.height, about.width});
  if (model && !is_named)
    log(run, LogLevel::info, "the frames' shape and pixel size are those of the {}", model->name);
  const io::Origin& origin = about.origin_of(sample.value_or(0));
  is_dectris_ = (model && model->has_markers()) || origin.notes.is_dectris;
  if (!sample || !is_dectris_ || origin.notes.is_screened ||
      ((is_named || !model) && is_unsigned(origin.stored)))
    return std::nullopt;

  const MarkerEvidence seen(frames, *sample, model);
  is_difference_ = seen.has_negative_data && (!is_named || !seen.has_gaps || seen.gap_value);
  has_float_markers_ = seen.gap_value == -1 && !seen.has_negative_data;
  if (is_difference_ && !is_float(origin.stored)) {
    log(run, LogLevel::info,
        "{} has had a background taken off, so -3 to -1 are data and no markers",
        frames.name_of(*sample));
  }
  const bool has_filled_gaps =
      seen.gap_value == 0 || (seen.gap_value && *seen.gap_value < 0 && is_difference_);
  return !is_named && has_filled_gaps ? model : std::nullopt;
}

void PixelRules::check_dummies(const io::Frames& frames, const RunOptions& run) const {
  if (dummies_.low > dummies_.high) return;
  io::with_exact_type(frames.about.type, [&]<class T>(T) {
    const Values<T> found = Validity{.given_dummies = dummies_}.of_type<T>().given_dummies;
    if (found.low <= found.high) return;
    log(run, LogLevel::warning,
        "no pixel can be `frames.dummy` {}: the frames hold whole numbers from {} to {}",
        (dummies_.low + dummies_.high) / 2, std::numeric_limits<T>::lowest(),
        std::numeric_limits<T>::max());
  });
}

Values<double> PixelRules::markers_of(const io::Origin& origin, Role role) const {
  if (!is_dectris_ && !origin.notes.is_dectris) return Validity::nothing;
  if (is_float(origin.stored))
    return has_float_markers_ && role == Role::frame ? Values<double>{-2, -1} : Validity::nothing;
  if (!is_unsigned(origin.stored))
    return is_difference_ && role == Role::frame ? Validity::nothing : Values<double>{-3, -1};
  // pyFAI takes a named detector's -3 to -1 round to the top of an unsigned type.
  const double largest = std::exp2(8 * bytes_of(origin.stored)) - 1;
  return {detector_.has_markers() ? largest - 2 : largest, largest};
}

Values<double> PixelRules::limits_of(const io::Origin& origin, Role role) const {
  if (valid_range_ && role == Role::frame) return {(*valid_range_)[0], (*valid_range_)[1]};
  Values<double> limits = Validity().limits;
  if (const std::optional<double> saturation = origin.notes.saturation) {
    limits.high =
        exact_type(origin.type) == io::PixelType::float32
            ? std::nextafter(static_cast<float>(std::min<double>(*saturation, FLT_MAX)), 0.0F)
            : std::ceil(*saturation) - 1;
  }
  // The limit of 0 that a counting detector states does not hold for floats made from its counts.
  if (const auto underload = origin.notes.underload;
      underload && (*underload < 0 || !is_float(origin.stored)))
    limits.low = *underload;
  if (role == Role::flat) limits.low = std::max<double>(limits.low, FLT_MIN);
  return limits;
}

Validity PixelRules::validity_of(const io::Origin& origin, Role role) const {
  if (origin.notes.is_screened) return {};
  Validity validity{limits_of(origin, role), markers_of(origin, role)};
  if (const auto& dummy = origin.notes.dummy) validity.own_dummies = {(*dummy)[0], (*dummy)[1]};
  // 0 is what most pixels of a dark hold, and 1 of a flat.
  if (role == Role::frame || !dummies_.include(role == Role::dark ? 0 : 1))
    validity.given_dummies = dummies_;
  return validity;
}

void PixelRules::read(const io::Frames& images, int image, int first_row, Role role,
                      std::span<float> values) const {
  const io::Origin& origin = images.about.origin_of(image);
  const io::PixelType type = exact_type(origin.type);
  // A dark is no difference, so in floats too these two are markers.
  const bool has_markers = role == Role::dark && (is_dectris_ || origin.notes.is_dectris);
  io::with_exact_type(type, [&]<class T>(T) {
    std::vector<T> raw(values.size());
    images.read(image, first_row, {type, raw.data(), raw.size()});
    const ValidValues<T> valid = validity_of(origin, role).of_type<T>();
    std::ranges::transform(raw, values.begin(), [&](T one) {
      const auto value = static_cast<float>(one);
      return valid.include(one) && !(has_markers && (value == -1 || value == -2)) ? value : NAN;
    });
  });
}

void PixelRules::report(std::span<const double> left_out, std::size_t frames,
                        const RunOptions& run) const {
  const std::array<std::string_view, rule_count> causes = {
      "in a frame's own mask",
      "not finite",
      "with the detector's marker",
      "with a dummy",
      valid_range_ ? "above `frames.valid_range`" : "saturated",
      valid_range_ ? "below `frames.valid_range`" : "below the detector's range"};
  std::vector<std::string> parts;
  for (std::size_t rule = 0; rule < rule_count; ++rule) {
    if (left_out[rule] > 0) parts.push_back(fmt::format("{:.0f} {}", left_out[rule], causes[rule]));
  }
  if (parts.empty()) return;
  log(run, LogLevel::info, "pixels left out of {} frame{}: {}", frames, frames == 1 ? "" : "s",
      fmt::join(parts, ", "));
}

}  // namespace asterism::frames
