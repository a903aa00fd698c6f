#include "operations/project/band_scales.hpp"

#include <algorithm>
#include <cmath>

#include "base/host_buffer.hpp"
#include "runtime/run/engine.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::project {
namespace {

/// The highest shell of the map that is compared, which bounds the cost of its transform.
constexpr int last_shell = 48;

/// Over the samples of one band, of an image I and its projection P.
struct BandSums {
  double product = 0;
  double projected = 0;
  double seen = 0;
  double samples = 0;
  /// Of P² times the squared frequency.
  double moment = 0;

  BandSums operator+(const BandSums& o) const {
    return {product + o.product, projected + o.projected, seen + o.seen, samples + o.samples,
            moment + o.moment};
  }
};

/// Half an octave each, from the second shell on: the first holds the images' backgrounds.
using ImageSums = std::array<BandSums, 12>;

ImageSums compare(std::span<const float> image, std::span<const float> projection, int box,
                  double width) {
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
      const double power = dot(projected[at], projected[at]);
      band = band + BandSums{dot(seen[at], projected[at]), power, dot(seen[at], seen[at]), 2,
                             power * squared / (width * width)};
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
    sums[i] = compare(seen, projection, particles.box,
                      particles.box * particles.data.set.optics[image.optics].pixel_size);
  });
  return sums;
}

}  // namespace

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
    const double error = std::sqrt(std::max(scatter, noise)) / all.projected;
    // N central sections put N / 2r samples into a voxel of the shell r.
    const double per_voxel =
        particles.count() / (2 * std::exp2((static_cast<double>(band) + 2.5) / 2));
    bands.push_back({scale, error, all.projected, all.moment / all.projected,
                     std::pow(scale / error, 2) / all.samples * per_voxel});
  }
  return bands;
}

}  // namespace asterism::project
