#include "scan/axis/axis.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "runtime/run/run.hpp"

namespace asterism::scan {
namespace {

class AxisFinder {
 public:
  AxisFinder(const runtime::Engine& engine, const Scan& scan, const Acquisition& acquisition,
             const RunOptions& run)
      : engine_(engine), scan_(scan), given_(acquisition), run_(run) {}

  RotationAxis settle() {
    RotationAxis axis{given_origin(), given_.roll, given_.half_acquisition, {}};
    if (scan_.is_awaited) return axis;
    const bool searches = !given_.centre_x && given_.beam != Beam::vectors;
    if (given_.find_roll) axis.roll = find_roll();
    // The centre of the middle row is found best with the axis upright.
    std::optional<RollEstimate> lean = searches ? notable_roll() : std::nullopt;
    if (const std::optional<double> degrees = lean ? correction_of(*lean) : std::nullopt) {
      axis.roll = *degrees;
      lean.reset();
    }
    const double roll = lean ? lean->degrees : axis.roll - scan_.undone_roll;
    Place origin = scan_.on_frames(axis.origin);
    const Sampler middle = Sampler::around(engine_, scan_, origin, roll, 8);
    axis.outline = find_outline(middle);
    // The wrong sense would give a short scan a wrong centre, so there it is checked first.
    const bool is_short = searches && is_short_fan();
    if (is_short) check_fan(middle, std::nullopt);
    if (searches) {
      origin.x = find_centre(origin, roll, axis.outline);
      axis.origin = scan_.on_detector(origin);
    }
    if (!is_short && given_.source_distance) {
      const Sampler level = Sampler::around(engine_, scan_, origin, roll, 8);
      check_fan(level, level.roll().is_none() ? origin.x : level.roll().after.x);
    }
    if (lean) {
      log(run_, LogLevel::warning,
          "the axis leans by {:.3g} degrees, which is {:.2g} pixels at the first and the last row; "
          "give `find_roll`",
          lean->degrees, at_the_ends(lean->degrees));
    }
    axis.half_acquisition = axis.half_acquisition || is_offset(origin.x, axis.outline);
    return axis;
  }

 private:
  [[nodiscard]] bool is_sideways() const { return scan_.right_angles % 2 != 0; }

  [[nodiscard]] Place given_origin() const {
    const Place size = scan_.detector_size();
    const Place origin{given_.centre_x.value_or(size.x / 2), given_.centre_y.value_or(size.y / 2)};
    if (!is_sideways()) return origin;
    refuse_if(given_.centre_y && !given_.centre_x,
              "with the axis along the rows, it is the row of `centre_y` that can be found; give "
              "both numbers, or auto");
    if (given_.centre_y || origin.x == size.x / 2) return origin;
    // A number that cannot be a column is the row.
    if (origin.x > size.x) return {size.x / 2, origin.x};
    log(run_, LogLevel::warning,
        "the axis runs along the rows, and {} gives only a column, so the axis is put in row {}; "
        "give `centre_x, centre_y` for another",
        given_.centre_option, origin.y + given_.offset[1]);
    return origin;
  }

  [[nodiscard]] bool is_short_fan() const {
    return given_.beam != Beam::parallel &&
           (!opposites_.is_whole_turn() || (given_.source_distance && is_short_scan(scan_.angles)));
  }

  void check_fan(const Sampler& sampler, std::optional<double> centre) const {
    if (!given_.source_distance) return;
    const double degrees = scan_.frame_width() / *given_.source_distance / radians_per_degree;
    if (degrees < 0.1) {
      log(run_, LogLevel::warning,
          "the fan is only {:.2g} degrees wide; give `{}detector_width` in the unit of the "
          "distances",
          degrees, given_.beam_prefix);
    }
    if (given_.is_upright && turns_the_other_way(sampler, *given_.source_distance, centre)) {
      fail_input(
          "the rays that are measured twice agree only if the sample turned the other way; {}",
          given_.reversal);
    }
  }

  /// In pixels: about how far the search errs because the source lies beside the axis.
  [[nodiscard]] double bias_of_slant() const {
    return given_.source_distance ? 0.1 * std::abs(given_.source_slant) *
                                        std::pow(scan_.frame_width(), 2) / *given_.source_distance
                                  : 0;
  }

  [[nodiscard]] double at_the_ends(double degrees) const {
    return std::abs(std::tan(degrees * radians_per_degree)) * scan_.frame_height() / 2;
  }

  [[nodiscard]] double find_roll() const {
    refuse_if(is_short_fan(), "`find_roll` needs a whole turn with this beam; give the angle");
    const std::optional<RollEstimate> roll =
        measure_roll(engine_, scan_, given_.beam, scan_.frame_height());
    if (!roll || at_the_ends(roll->error) > 2 * centre_tolerance) {
      fail_input(
          "`find_roll` finds {}; give the angle. backproject `parameter = roll_angle` shows a "
          "slice for each of several",
          roll
              ? fmt::format("{:.3g} degrees, but only to within {:.2g}", roll->degrees, roll->error)
              : "no line, within 45 degrees of the columns, about which opposite views mirror each "
                "other");
    }
    return report_roll(*roll);
  }

  /// Returns the whole roll, as it is printed.
  [[nodiscard]] double report_roll(const RollEstimate& roll) const {
    const double degrees = std::round(1000 * roll.degrees) / 1000 + scan_.undone_roll;
    log(run_, LogLevel::info, "found a roll of {} degrees, give or take {:.2g}", degrees,
        roll.error);
    return degrees;
  }

  [[nodiscard]] std::optional<RollEstimate> notable_roll() const {
    const bool is_upright = given_.source_distance
                                ? given_.roll == scan_.undone_roll
                                : given_.roll == 0 && given_.beam == Beam::parallel;
    if (given_.find_roll || !is_upright) return std::nullopt;
    const std::optional<RollEstimate> roll = measure_roll(engine_, scan_, given_.beam);
    if (!roll) return std::nullopt;
    log(run_, LogLevel::detail,
        "the axis leans by {:.3g} degrees, give or take {:.2g}; the views match {:.3g} times as "
        "well as about an upright one",
        roll->degrees, roll->error, roll->gain);
    const bool is_notable =
        at_the_ends(roll->degrees) > centre_tolerance && std::abs(roll->degrees) > 2 * roll->error;
    return is_notable ? roll : std::nullopt;
  }

  /// The whole roll, if the options leave it open and all rows show it beyond doubt.
  [[nodiscard]] std::optional<double> correction_of(const RollEstimate& lean) const {
    // In pixels. Noise in the flats can feign a lean of about one.
    constexpr double least = 2;
    // In noisy views of a round sample, a false line fits about as well as the upright one.
    constexpr double least_gain = 1.5;
    if (!given_.corrects_roll || is_short_fan() || at_the_ends(lean.degrees) < least)
      return std::nullopt;
    const std::optional<RollEstimate> roll =
        scan_.frame_height() > rows_for_roll
            ? measure_roll(engine_, scan_, given_.beam, scan_.frame_height())
            : lean;
    if (!roll || at_the_ends(roll->error) > 2 * centre_tolerance ||
        std::abs(roll->degrees) < 3 * roll->error || roll->gain < least_gain)
      return std::nullopt;
    const double degrees = report_roll(*roll);
    log(run_, LogLevel::info,
        "that roll is undone unless `roll_angle` is 0; a run that is given the centre needs it "
        "too");
    return degrees;
  }

  [[noreturn]] void refuse_centre(const std::string& cause, const CentreEstimate& estimate) const {
    const bool has_guess = estimate.error < scan_.frame_width() / 8.0 && scan_.right_angles == 0;
    const double guess = given_.offset[0] + std::round(estimate.column);
    const double reach = std::ceil(std::max(2 * estimate.error, 3.0));
    fail_input(
        "{}; give {}. To choose one, look at the slices of backproject `parameter = x_centre` "
        "`region` {}",
        cause, given_.centre_option,
        has_guess ? fmt::format("{},{},0.5", guess - reach, guess + reach) : "FROM,TO,STEP");
  }

  [[nodiscard]] CentreEstimate centre_of_short_fan(const Sampler& sampler,
                                                   const Outline& outline) const {
    const double distance = given_.source_distance.value();
    CentreEstimate found = centre_from_conjugates(sampler, distance);
    // So few views cannot be interpolated, but they may leave no gap that stands out.
    if (found.error > centre_tolerance && opposites_.is_whole_turn() && opposites_.span() > 300)
      found = centre_from_mirrors(sampler, opposites_, given_.beam);
    const bool is_sure = found.error <= centre_tolerance && opposites_.span() > 180;
    if (is_sure || !given_.is_upright || outline.is_cut[0] || outline.is_cut[1]) return found;
    const auto [of_mass, if_reversed] = centres_from_rebinning(sampler, distance);
    if (if_reversed.error <= centre_tolerance &&
        of_mass.error > 8 * if_reversed.error + centre_tolerance) {
      fail_input(
          "the centre of mass moves as if the sample turned the other way; {}, or give {} if "
          "the sense is right",
          given_.reversal, given_.centre_option);
    }
    // Under half a turn, so few rays are measured twice that they may agree by chance.
    const bool agrees = std::abs(found.column - of_mass.column) < 2 * of_mass.error + 1;
    return agrees && found.error <= std::max(centre_tolerance, of_mass.error) ? found : of_mass;
  }

  [[nodiscard]] double find_centre(Place origin, double roll, const Outline& outline) const {
    const bool is_parallel = given_.beam == Beam::parallel;
    if (is_short_fan() && !given_.source_distance)
      refuse_centre("the views are no whole turn, so the axis cannot be found", {});
    const Sampler sampler = Sampler::around(engine_, scan_, origin, roll,
                                            is_parallel && opposites_.span() < 200 ? 256 : 64);
    sampler.require_beam();
    CentreEstimate found = is_short_fan() ? centre_of_short_fan(sampler, outline)
                                          : centre_from_mirrors(sampler, opposites_, given_.beam);
    const CentreEstimate& of_mass = outline.centre_of_mass;
    log(run_, LogLevel::detail,
        "the centre is {:.2f} within {:.2g} by mirror images, and {:.2f} within {:.2g} by mass",
        found.column, found.error, of_mass.column, of_mass.error);
    if (is_parallel) found = combined(found, of_mass);
    found.error += 2 * bias_of_slant();
    if (found.error <= centre_tolerance) {
      // A fan is usually described with its axis in the middle, and then keeps that to the digit.
      const double middle = scan_.frame_width() / 2.0;
      if (given_.beam == Beam::fan &&
          std::abs(found.column - middle) < std::min(found.error + 0.03, 0.2))
        found.column = middle;
      const Roll& turn = sampler.roll();
      origin.x =
          std::round(100 * (turn.before.x + (found.column - turn.after.x) / turn.cosine)) / 100;
      log_centre(scan_.on_detector(origin));
      return origin.x;
    }
    if (given_.stated_centre) {
      log(run_, LogLevel::warning,
          "the views do not show the axis to half a pixel, so the stated centre serves");
      return scan_.on_frames({*given_.stated_centre, scan_.on_detector(origin).y}).x;
    }
    if (given_.may_take_middle && is_short_fan() && found.error <= scan_.frame_width() / 100.0 &&
        std::abs(found.column - scan_.frame_width() / 2.0) <= found.error) {
      log(run_, LogLevel::warning,
          "the views show the axis only to {:.2g} pixels, and agree with the detector's middle, "
          "{}, "
          "which is used; give {} if you know it better",
          found.error, origin.x, given_.centre_option);
      return origin.x;
    }
    if (opposites_.span() < 179 - opposites_.step()) {
      refuse_centre(
          fmt::format("the views span {:.4g} degrees, too few to find the axis to half a pixel",
                      opposites_.span()),
          found);
    }
    refuse_centre(fmt::format("rows {} to {} of the views do not show the axis to half a pixel",
                              sampler.rows().first, sampler.rows().end() - 1),
                  found);
  }

  void log_centre(Place origin) const {
    const Place size = scan_.detector_size();
    const double offset = given_.offset[is_sideways() ? 1 : 0];
    log(run_, LogLevel::info,
        "found the centre at {} = {:.9g} (pixel i covers i to i + 1, so the middle is {})",
        is_sideways() ? 'y' : 'x', offset + (is_sideways() ? origin.y : origin.x),
        offset + (is_sideways() ? size.y : size.x) / 2);
  }

  [[nodiscard]] bool is_offset(double column, const Outline& outline) const {
    const double width = scan_.frame_width();
    if (!given_.detects_half_acquisition || given_.beam == Beam::vectors ||
        Coverage(scan_.angles, 360).missing > 30 || std::min(column, width - column) < scan_.bin)
      return false;
    const std::size_t short_side = 2 * column < width ? 0 : 1;
    const bool shows_it = given_.beam != Beam::tilted &&
                          std::abs(column - width / 2) > 0.1 * width &&
                          outline.is_cut[short_side] && !outline.is_cut[1 - short_side];
    if (!shows_it && !scan_.is_half_field) return false;
    log(run_, LogLevel::info,
        "{}, so this is a half acquisition; `detects_half_acquisition = false` overrules that",
        scan_.is_half_field ? "the file's field of view is a half"
                            : "the sample is cut only at the edge near the axis");
    return true;
  }

  const runtime::Engine& engine_;
  const Scan& scan_;
  const Acquisition& given_;
  const RunOptions& run_;
  Opposites opposites_{scan_};
};

}  // namespace

RotationAxis resolve_axis(runtime::Run& run, const Scan& scan, const Acquisition& acquisition) {
  return run.ranks().from_root(
      [&] { return AxisFinder(run.engine(), scan, acquisition, run.options()).settle(); });
}

void warn_of_background(const RotationAxis& axis, std::string_view method, const RunOptions& run) {
  if (axis.outline.background == 0) return;
  log(run, LogLevel::warning,
      "the line integrals are {:.6g} beside the sample, where {} expects 0; give "
      "`scan.subtracts_background`",
      axis.outline.background, method);
}

void warn_of_missing_views(double missing, double needed, const RunOptions& run) {
  if (missing > 0) {
    log(run, LogLevel::warning,
        "the views miss {:.4g} degrees of the {:.4g} that are needed, so the slices will be "
        "smeared",
        missing, needed);
  }
}

void warn_of_wide_sample(const Scan& scan, const RotationAxis& axis, std::string_view remedy,
                         const RunOptions& run) {
  const double column = scan.on_frames(axis.origin).x / scan.frame_width();
  std::array<bool, 2> is_cut = axis.outline.is_cut;
  if (axis.half_acquisition) is_cut[column < 0.5 ? 0 : 1] = false;
  if (!is_cut[0] && !is_cut[1]) return;
  const bool may_be_offset = !axis.half_acquisition && std::abs(column - 0.5) > 0.03 &&
                             Coverage(scan.angles, 360).missing == 0;
  log(run, LogLevel::warning, "the sample is wider than the detector{}; {}",
      may_be_offset ? ", and `half_acquisition` would widen the field of view" : "", remedy);
}

}  // namespace asterism::scan
