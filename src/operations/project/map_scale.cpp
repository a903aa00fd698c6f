#include "operations/project/map_scale.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/host_buffer.hpp"
#include "base/log.hpp"
#include "cryo/maps/map_names.hpp"
#include "runtime/run/engine.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::project {
namespace {

/// The highest shell of the map that is compared, which bounds the cost of its transform.
constexpr int last_shell = 48;
/// Standard errors that noise does not explain.
constexpr double margin = 4;
/// The share of the projections that may be left over.
constexpr double tolerance = 0.1;

/// Over the samples of one band, of an image I and its projection P.
struct BandSums {
  double product = 0;
  double projected = 0;
  double seen = 0;
  double samples = 0;

  BandSums operator+(const BandSums& o) const {
    return {product + o.product, projected + o.projected, seen + o.seen, samples + o.samples};
  }
};

/// Half an octave each, from the second shell on: the first holds the images' backgrounds.
using ImageSums = std::array<BandSums, 12>;

ImageSums compare(std::span<const float> image, std::span<const float> projection, int box) {
  using fft::LineFft;
  const auto side = static_cast<std::size_t>(box);
  const std::size_t pitch = LineFft::pitch(box);
  const int reach = std::min((box - 1) / 2, 2 * last_shell);
  const LineFft along_lines(LineFft::Kind::forward, box, box);
  fft::AlignedVector<Complex> in(side * pitch);
  // As [kx][ky].
  const auto transform = [&](std::span<const float> pixels) {
    fft::AlignedVector<Complex> out(side * pitch);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < side; ++x) in[y * pitch + x] = {pixels[y * side + x], 0};
    }
    along_lines(in.data(), out.data());
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < side; ++x) in[x * pitch + y] = out[y * pitch + x];
    }
    along_lines(in.data(), out.data());
    return out;
  };
  const auto seen = transform(image);
  const auto projected = transform(projection);

  ImageSums sums{};
  for (int u = 0; u <= reach; ++u) {
    for (int v = u == 0 ? 1 : -reach; v <= reach; ++v) {
      const int squared = u * u + v * v;
      if (squared < 4 || squared > reach * reach) continue;
      const std::size_t at =
          static_cast<std::size_t>(u) * pitch + static_cast<std::size_t>(fft::wrapped(v, box));
      const auto dot = [](Complex a, Complex b) { return 1.0 * a.re * b.re + 1.0 * a.im * b.im; };
      BandSums& band = sums.at(static_cast<std::size_t>(std::ilogb(squared) - 2));
      band = band + BandSums{dot(seen[at], projected[at]), dot(projected[at], projected[at]),
                             dot(seen[at], seen[at]), 2};
    }
  }
  return sums;
}

std::vector<ImageSums> compare_sample(const runtime::Engine& engine, const io::Map& map,
                                      const ParticleSlices& particles) {
  // N views fill Fourier space only up to about shell N / 3. Beyond it, their map is mostly noise.
  const int shells = std::clamp(particles.count() / 3, 6, last_shell);
  MapSpectrum spectrum{map.box(), std::min(particles.spectrum.radius, 2 * shells + 2)};
  const HostBuffer values(spectrum.size() * sizeof(Complex));
  spectrum.values = values.as<Complex>().data();
  const int cores = engine.host().usable_cores;
  runtime::Team::Shared shared;
  engine.parallel_for(static_cast<std::size_t>(cores), [&](std::size_t member) {
    transform_map({spectrum, false, map.values().data()},
                  runtime::Team(static_cast<int>(member), cores, shared));
  });

  const std::vector<io::ParticleImage>& images = particles.data.set.images;
  const std::size_t size = particles.image_size();
  std::vector<ImageSums> sums(
      std::min(images.size(), std::clamp<std::size_t>((std::size_t{1} << 22U) / size, 64, 256)));
  engine.parallel_for(sums.size(), [&](std::size_t i) {
    const io::ParticleImage& image = images[i * images.size() / sums.size()];
    std::vector<float> seen(size);
    std::vector<float> projection(size);
    cryo::StackReader reader;
    particles.read_image(reader, image, seen);
    CentralSlice slice = particles.slice_of(image);
    // Samples at the spectrum's rim are interpolated with zeros.
    slice.filter.cutoff = static_cast<float>(std::pow(std::max(spectrum.radius - 2, 0), 2));
    runtime::Team::Shared own;
    project_slices({spectrum, particles.box, 1, false, &slice, projection.data()},
                   runtime::Team(0, 1, own));
    sums[i] = compare(seen, projection, particles.box);
  });
  return sums;
}

/// The factor that fits the projections to the images in one band, and its standard error.
struct BandScale {
  double scale;
  double error;
  /// The sum of the squares of the projections.
  double power;
};

/// For rising frequencies, without the bands in which the projections are empty.
std::vector<BandScale> measure_scales(const runtime::Engine& engine, const io::Map& map,
                                      const ParticleSlices& particles) {
  const std::vector<ImageSums> images = compare_sample(engine, map, particles);
  ImageSums totals{};
  for (const ImageSums& image : images)
    std::ranges::transform(totals, image, totals.begin(), std::plus());
  const double strongest = std::ranges::max(totals, {}, &BandSums::projected).projected;

  std::vector<BandScale> bands;
  for (std::size_t band = 0; band < totals.size(); ++band) {
    const BandSums& all = totals[band];
    if (!(all.projected > 1e-8 * strongest)) continue;
    const double scale = all.product / all.projected;
    // Two estimates of the variance: from the scatter of the images, and from that of the samples.
    double scatter = 0;
    for (const ImageSums& image : images)
      scatter += std::pow(image[band].product - scale * image[band].projected, 2);
    const double noise = (all.seen - scale * all.product) / (all.samples - 1) * all.projected;
    bands.push_back({scale, std::sqrt(std::max(scatter, noise)) / all.projected, all.projected});
  }
  return bands;
}

/// The norm of the residue, as a share of what is subtracted at this scale. `gap_of` gives the
/// error in the scale of a band, and counts where it is positive.
template <class Gap>
double misfit_of(const std::vector<BandScale>& bands, double scale, const Gap& gap_of) {
  double residue = 0;
  double all = 0;
  for (const BandScale& band : bands) {
    residue += band.power * std::pow(std::max(gap_of(band), 0.0), 2);
    all += band.power * scale * scale;
  }
  return all > 0 ? std::sqrt(residue / all) : 0;
}

/// The scale of the precise bands, if there are enough of them and it fits far better than 1. The
/// map of a part of the particle has none: the rest adds to its lower frequencies.
std::optional<double> common_scale(const std::vector<BandScale>& bands) {
  std::vector<BandScale> precise;
  std::ranges::copy_if(bands, std::back_inserter(precise),
                       [](const BandScale& band) { return band.error < 0.05 * band.scale; });
  if (precise.size() < 3) return std::nullopt;
  double sum = 0;
  double weights = 0;
  for (const BandScale& band : precise) {
    const double weight = 1 / (std::pow(band.error / band.scale, 2) + 1e-6);
    sum += weight * band.scale;
    weights += weight;
  }
  const double scale = sum / weights;
  const auto misfit_at = [&](double factor) {
    return misfit_of(bands, factor, [&](const BandScale& band) {
      return std::abs(band.scale - factor) - margin / 2 * band.error;
    });
  };
  return misfit_at(scale) < std::min(misfit_at(1) / 4, tolerance) ? std::optional(scale)
                                                                  : std::nullopt;
}

bool is_mostly_empty(const io::Map& map) {
  const io::Statistics range = io::statistics_of(map.values());
  const float least = 1e-6F * std::max(range.maximum, -range.minimum);
  return 2 * std::ranges::count_if(map.values(), [&](float v) { return std::abs(v) <= least; }) >
         std::ssize(map.values());
}

}  // namespace

double choose_scale(const runtime::Engine& engine, const cryo::NamedMap& source,
                    const ParticleSlices& particles, const RunOptions& run) {
  const std::string& name = source.name;
  const std::vector<BandScale> bands = measure_scales(engine, source.map, particles);
  std::vector<BandScale> clear;
  for (const BandScale& band : bands) {
    log(run, LogLevel::detail,
        "a band of power {:.3g} fits with a scale of {:.4g}, give or take {:.2g}", band.power,
        band.scale, band.error);
    if (std::abs(band.scale) > (margin + 1) * band.error) clear.push_back(band);
  }
  const bool takes_too_much = misfit_of(bands, 1, [](const BandScale& band) {
                                return 1 - band.scale - margin * band.error;
                              }) > tolerance;
  if (clear.empty()) {
    log(run, takes_too_much ? LogLevel::warning : LogLevel::info,
        "a sample of the images shows no trace of {} at their poses, so its scale is not checked",
        name);
    return 1;
  }
  if (std::ranges::all_of(clear, [](const BandScale& band) { return band.scale < 0; })) {
    fail_input(
        "the images have the opposite contrast to {}; give or leave out `invert`, or give a "
        "negative `scale`",
        name);
  }
  if (const std::optional<double> scale = common_scale(bands)) {
    if (std::abs(*scale - 1) <= tolerance) return 1;
    log(run, LogLevel::info,
        "{} fits the images if it is multiplied by {:.4g}, which is done; `scale` 1 leaves it as "
        "it "
        "is",
        name, *scale);
    return *scale;
  }
  const auto exceeds = [](const BandScale& band) { return band.scale - margin * band.error > 1.5; };
  const bool is_weak = std::ranges::any_of(bands, exceeds) &&
                       std::ranges::none_of(bands, [&](const BandScale& band) {
                         return band.error < 0.25 && !exceeds(band);
                       });
  // Half of a half map's noise is foreign to the images, and the rest of a particle adds to a part
  // of it at some frequencies and takes from it at others. Neither is a matter of scale.
  const bool is_half_map =
      cryo::is_reconstruction(name) &&
      std::abs(clear.front().scale - 1) < tolerance + margin * clear.front().error;
  const bool is_part = clear.front().scale > 1 + tolerance && is_mostly_empty(source.map);
  if (!is_weak && (!takes_too_much || is_half_map || is_part)) {
    log(run, LogLevel::info,
        "{} fits the images with a factor of {:.3g} at low frequencies and {:.3g} at high ones, "
        "and is subtracted as it is",
        name, clear.front().scale, clear.back().scale);
    return 1;
  }
  fail_input(
      "{} is not on the scale of the images: it fits them with a factor of {:.3g} at low "
      "frequencies and {:.3g} at high ones; subtract an unsharpened map of the whole particle, "
      "with "
      "`mask` for a part, or insist with `scale`",
      name, clear.front().scale, clear.back().scale);
}

}  // namespace asterism::project
