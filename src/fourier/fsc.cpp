#include "fourier/fsc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/svg.hpp"
#include "runtime/fftw.hpp"

namespace asterism {

std::optional<double> FscCurve::resolution(double threshold) const {
  std::size_t last = 0;
  while (last + 1 < shells.size() && shells[last + 1] >= threshold) ++last;
  return last > 0 ? std::optional(box * pixel_size / static_cast<double>(last)) : std::nullopt;
}

namespace fourier {
namespace {

using runtime::AlignedVector;
using runtime::Complex;
using runtime::LineFft;

struct ShellSums {
  double cross = 0;
  double first = 0;
  double second = 0;
};

// A map's transform along x and y, as [kx][z][ky] for kx >= 0.
class HalfTransform {
 public:
  HalfTransform(const runtime::Engine& engine, const io::Map& map)
      : side_(map.side()),
        columns_(side_ / 2 + 1),
        pitch_(LineFft::pitch(map.box())),
        values_(columns_ * side_ * side_ * sizeof(Complex)),
        along_z_(LineFft::Kind::forward, map.box(), map.box()) {
    const LineFft along_x(LineFft::Kind::real_forward, map.box(), map.box());
    const LineFft along_y(LineFft::Kind::forward, map.box(), static_cast<int>(columns_));
    engine.parallel_for(side_, [&](std::size_t z) {
      AlignedVector<float> rows(side_ * pitch_);
      AlignedVector<Complex> lines(rows.size());
      AlignedVector<Complex> turned(columns_ * pitch_);
      for (std::size_t y = 0; y < side_; ++y)
        std::copy_n(map.row(z, y).data(), side_, &rows[y * pitch_]);
      along_x(rows.data(), lines.data());
      transpose(lines.data(), pitch_, columns_, turned.data());
      along_y(turned.data(), lines.data());
      for (std::size_t x = 0; x < columns_; ++x)
        std::copy_n(&lines[x * pitch_], side_, plane(x) + z * side_);
    });
  }

  /// Finishes the transform of one kx, as [ky][kz] with LineFft's pitch.
  [[nodiscard]] AlignedVector<Complex> finish(std::size_t x) const {
    AlignedVector<Complex> turned(side_ * pitch_);
    AlignedVector<Complex> lines(turned.size());
    transpose(plane(x), side_, side_, turned.data());
    along_z_(turned.data(), lines.data());
    return lines;
  }

 private:
  [[nodiscard]] Complex* plane(std::size_t x) const {
    return values_.as<Complex>().data() + x * side_ * side_;
  }

  void transpose(const Complex* in, std::size_t in_pitch, std::size_t width, Complex* out) const {
    constexpr std::size_t tile = 8;
    for (std::size_t first = 0; first < side_; first += tile) {
      for (std::size_t i = 0; i < width; ++i) {
        for (std::size_t j = first; j < std::min(first + tile, side_); ++j)
          out[i * pitch_ + j] = in[j * in_pitch + i];
      }
    }
  }

  std::size_t side_;
  std::size_t columns_;
  std::size_t pitch_;
  runtime::HostBuffer values_;
  LineFft along_z_;
};

}  // namespace

FscCurve correlate_shells(const runtime::Engine& engine, const io::Map& first,
                          const io::Map& second, double pixel_size) {
  const HalfTransform first_transform(engine, first);
  const HalfTransform second_transform(engine, second);
  const std::size_t side = first.side();
  const std::size_t shells = side / 2 + 1;
  const std::size_t pitch = LineFft::pitch(first.box());
  const auto squared = [&](std::size_t k) { return std::min(k, side - k) * std::min(k, side - k); };

  std::vector<std::vector<ShellSums>> planes(shells, std::vector<ShellSums>(shells));
  engine.parallel_for(shells, [&](std::size_t x) {
    const AlignedVector<Complex> a = first_transform.finish(x);
    const AlignedVector<Complex> b = second_transform.finish(x);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t z = 0; z < side; ++z) {
        const auto r2 = static_cast<double>(4 * (x * x + squared(y) + squared(z)));
        const std::size_t shell = (static_cast<std::size_t>(std::sqrt(r2)) + 1) / 2;
        if (shell >= shells) continue;
        const auto dot = [&](const AlignedVector<Complex>& p, const AlignedVector<Complex>& q) {
          const std::size_t i = y * pitch + z;
          return static_cast<double>(p[i].re) * q[i].re + static_cast<double>(p[i].im) * q[i].im;
        };
        planes[x][shell].cross += dot(a, b);
        planes[x][shell].first += dot(a, a);
        planes[x][shell].second += dot(b, b);
      }
    }
  });

  FscCurve curve{first.box(), pixel_size, {}};
  for (std::size_t shell = 0; shell < shells; ++shell) {
    ShellSums sums;
    for (std::size_t x = 0; x < shells; ++x) {
      // Every other plane also stands for its Friedel mates.
      const double copies = x == 0 || 2 * x == side ? 1 : 2;
      sums.cross += copies * planes[x][shell].cross;
      sums.first += copies * planes[x][shell].first;
      sums.second += copies * planes[x][shell].second;
    }
    const double power = sums.first * sums.second;
    curve.shells.push_back(power > 0 ? sums.cross / std::sqrt(power) : 0);
  }
  // The means say nothing about resolution, and trilinear maps have none.
  curve.shells.front() = 1;
  return curve;
}

std::string format_fsc_table(const FscCurve& curve) {
  std::string text = fmt::format(
      "# Asterism {}, FSC table format 1\n\ndata_fsc\n\nloop_\n_rlnSpectralIndex #1\n"
      "_rlnResolution #2\n_rlnAngstromResolution #3\n_rlnFourierShellCorrelation #4\n"
      "_rlnGoldStandardFsc #5\n",
      version());
  for (int shell = 0; const double fsc : curve.shells) {
    const double frequency = shell / (curve.box * curve.pixel_size);
    text += fmt::format("{0:6} {1:12.6f} {2:12.6f} {3:12.6f} {3:12.6f}\n", shell, frequency,
                        shell > 0 ? 1 / frequency : 999, fsc);
    ++shell;
  }
  return text;
}

std::string draw_fsc(const FscCurve& curve, const std::string& title) {
  const std::optional<double> resolution = curve.resolution(gold_standard);
  io::LineChart chart{
      resolution ? fmt::format("{}: {:.2f} Å at {}", title, *resolution, gold_standard) : title,
      "Spatial frequency (1/Å)",
      "Fourier shell correlation",
      {},
      gold_standard};
  for (int shell = 0; const double fsc : curve.shells) {
    chart.points.emplace_back(shell++ / (curve.box * curve.pixel_size), fsc);
  }
  return io::draw(chart);
}

}  // namespace fourier
}  // namespace asterism
