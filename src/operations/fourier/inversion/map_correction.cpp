#include "operations/fourier/inversion/map_correction.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/fail.hpp"

namespace asterism::fourier {
namespace {

using std::numbers::pi;

// Where the blob has left less of the signal than this, the map is set to zero.
constexpr double weakest_response = 1e-3;
constexpr double mask_edge = 3;

[[noreturn]] void fail_overflow() {
  fail_input("the map overflows single precision; look for extreme pixels, weights or B factors");
}

double sinc_squared(double x) { return x == 0 ? 1 : std::pow(std::sin(pi * x) / (pi * x), 2); }

double response(const MapGeometry& geometry, const SymmetryPasses& symmetry_passes, double radius) {
  const double frequency = radius / geometry.padded_box;
  if (geometry.interpolation == Interpolation::trilinear) return sinc_squared(frequency);
  double left = geometry.blob.transform(frequency) / geometry.blob.transform(0);
  for (const double share : symmetry_passes.interpolated_shares) {
    left *= std::lerp(1, sinc_squared(frequency), share);
  }
  return left;
}

// The sums keep a ray's sum of voxels, as RELION's do, so larger voxels would have larger values.
double density_scale(const Problem& problem) {
  const bool is_relions = problem.options.peer == Peer::relion ||
                          problem.options.interpolation == Interpolation::trilinear;
  return is_relions ? 1 : problem.data.pixel_size / problem.geometry.pixel_size;
}

}  // namespace

template <class Body>
void MapCorrection::for_each_row(const Body& body) const {
  const auto side = static_cast<std::size_t>(geometry_.box);
  const auto squared = [&](std::size_t i) { return (i - side / 2) * (i - side / 2); };
  job_.parallel_for(side, [&](std::size_t z) {
    std::vector<std::size_t> distances(side);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < side; ++x) distances[x] = squared(x) + squared(y) + squared(z);
      body(z, y, distances);
    }
  });
}

template <class Value, class Weight>
double MapCorrection::mean_of(const Value& value, const Weight& weight) const {
  std::vector<double> sums(static_cast<std::size_t>(geometry_.box));
  std::vector<double> weights(sums.size());
  for_each_row([&](std::size_t z, std::size_t y, const std::vector<std::size_t>& distances) {
    double sum = 0;
    double total = 0;
    for (std::size_t x = 0; x < distances.size(); ++x) {
      sum += weight(distances[x]) * value(z, y, x, distances[x]);
      total += weight(distances[x]);
    }
    sums[z] += sum;
    weights[z] += total;
  });
  return std::reduce(sums.begin(), sums.end()) / std::reduce(weights.begin(), weights.end());
}

MapCorrection::MapCorrection(runtime::Job& job, const Problem& problem)
    : job_(job), problem_(problem) {
  const FourierOptions& options = problem.options;
  const double scale = density_scale(problem);
  const auto half = static_cast<std::size_t>(geometry_.box / 2);
  gain_.resize(3 * half * half + 1);
  std::vector<double> xmipp_scale(gain_.size(), 1);
  if (geometry_.interpolation == Interpolation::trilinear) outside_.resize(gain_.size());

  job.parallel_for(3 * half + 1, [&](std::size_t block) {
    for (std::size_t r2 = block * half; r2 < std::min((block + 1) * half, gain_.size()); ++r2) {
      const double radius = std::sqrt(static_cast<double>(r2));
      const double left = response(geometry_, problem.symmetry_passes, radius);
      gain_[r2] = left > weakest_response
                      ? static_cast<float>(scale / (left * std::pow(geometry_.padded_box, 3)))
                      : 0;
      if (options.xmipp_compatible) xmipp_scale[r2] = sinc_squared(radius / (2 * geometry_.box));
      if (outside_.empty()) continue;
      const double beyond = std::clamp((radius - geometry_.box / 2.0) / mask_edge, 0.0, 1.0);
      outside_[r2] = static_cast<float>(0.5 - 0.5 * std::cos(pi * beyond));
    }
  });
  // Past its first zero, the blob's transform only rings.
  std::fill(std::find(gain_.begin(), gain_.end(), 0.0F), gain_.end(), 0.0F);

  if (!options.xmipp_compatible) return;
  const double mean = mean_of([&](auto, auto, auto, std::size_t r2) { return xmipp_scale[r2]; },
                              [](std::size_t) { return 1.0; });
  for (std::size_t r2 = 0; r2 < gain_.size(); ++r2)
    gain_[r2] *= static_cast<float>(mean / xmipp_scale[r2]);
}

io::Map MapCorrection::assemble(const std::vector<MapRows>& map_rows) const {
  io::Map map(geometry_.box, problem_.pixel_size());
  // Where each y starts in its band, and the step to the next z.
  std::vector<std::pair<const float*, std::size_t>> rows;
  for (const MapRows& band : map_rows) {
    const float* values = band.values.fetch().data();
    const auto height = static_cast<std::size_t>(band.height);
    for (std::size_t y = 0; y < height; ++y)
      rows.emplace_back(values + y * map.side(), height * map.side());
  }
  const auto raw_row = [&](std::size_t z, std::size_t y) {
    return rows[y].first + z * rows[y].second;
  };

  const auto background = static_cast<float>(
      outside_.empty()
          ? 0
          : mean_of([&](auto z, auto y, auto x, auto) { return raw_row(z, y)[x]; },
                    [&](std::size_t r2) { return static_cast<double>(outside_[r2]); }));
  for_each_row([&](std::size_t z, std::size_t y, const std::vector<std::size_t>& distances) {
    const float* raw = raw_row(z, y);
    const std::span<float> row = map.row(z, y);
    const RadialCorrection correction = tables();
    for (std::size_t x = 0; x < row.size(); ++x)
      row[x] = correction.apply(raw[x], distances[x], background);
    if (io::find_non_finite(row)) fail_overflow();
  });
  return map;
}

void MapCorrection::assemble_on_gpu(const std::vector<MapRows>& map_rows,
                                    pipeline::Sink<float>& sink) const {
  for (const MapRows& rows : map_rows)
    sink.store(job_, rows.values, {0, geometry_.box}, {rows.first_y, rows.height});
  job_.wait();
  if constexpr (runtime::built_with_cuda) correct_on_gpu(sink.view(), tables());
  for (const arrays::ImageMoments& section : sink.measure_stored()) {
    if (!std::isfinite(section.sum)) fail_overflow();
  }
}

}  // namespace asterism::fourier
