#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "codelets/fourier/spectra/beams.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::fourier {
namespace {

using fft::AlignedVector;
using fft::LineFft;
using std::numbers::pi;

/// A periodic square of complex values, indexed from its origin.
class Square {
 public:
  explicit Square(int side)
      : side_(side),
        pitch_(static_cast<std::ptrdiff_t>(LineFft::pitch(side))),
        values_(static_cast<std::size_t>(side * pitch_)),
        scratch_(values_.size()) {}

  Complex& operator()(int x, int y) {
    return values_.data()[wrapped(y, side_) * pitch_ + wrapped(x, side_)];
  }

  void clear() { std::fill(values_.begin(), values_.end(), Complex{}); }

  void transform(LineFft::Kind kind) {
    constexpr int tile = 8;
    const LineFft fft(kind, side_, side_);
    for (int pass = 0; pass < 2; ++pass) {
      fft(values_.data(), scratch_.data());
      for (int first = 0; first < side_; first += tile) {
        for (int x = 0; x < side_; ++x) {
          for (int y = first; y < std::min(first + tile, side_); ++y) {
            values_.data()[x * pitch_ + y] = scratch_.data()[y * pitch_ + x];
          }
        }
      }
    }
  }

 private:
  int side_;
  std::ptrdiff_t pitch_;
  AlignedVector<Complex> values_;
  AlignedVector<Complex> scratch_;
};

/// Calls body(x, y, i) for each of the side * side places around the origin.
template <class Body>
void for_each_place(int side, Body body) {
  std::size_t i = 0;
  for (int y = -(side - 1) / 2; y <= side / 2; ++y) {
    for (int x = -(side - 1) / 2; x <= side / 2; ++x) body(x, y, i++);
  }
}

/// Directions are counted in half sectors, from the y axis towards the x axis.
std::vector<int> directions(int side, int sectors) {
  std::vector<int> steps;
  for_each_place(side, [&](int x, int y, std::size_t /*i*/) {
    const double step = std::floor(std::atan2(x, y) / pi * 2 * sectors + 1e-9);
    steps.push_back((static_cast<int>(step) + 4 * sectors) % (4 * sectors));
  });
  return steps;
}

// A beam is not the transform of a real image, but one beam on half of the plane and the other on
// the rest is. Two such images are masked for each sector, as one complex image, and each gives
// the wedge furthest from its seam.
class BeamSplitter {
 public:
  BeamSplitter(const Transform& transform, const BeamMask& mask)
      : t_(transform),
        sectors_(mask.sectors),
        image_(t_.box),
        padded_(t_.padded_box),
        result_(t_.padded_box),
        directions_(directions(t_.box, sectors_)),
        padded_directions_(directions(t_.padded_box, sectors_)),
        beams_(directions_.size()) {
    for_each_place(t_.box, [&](int x, int y, std::size_t /*i*/) {
      const double beyond = std::clamp((std::hypot(x, y) - mask.radius) / mask.edge, 0.0, 1.0);
      outside_.push_back(static_cast<float>(0.5 - 0.5 * std::cos(pi * beyond)));
    });
  }

  void run(std::size_t image) {
    make_beams(t_.images + image * directions_.size(), t_.filters[2 * image]);
    for (int sector = 0; sector < sectors_; ++sector) {
      mask_sector(sector);
      keep_wedges(sector);
    }
    write(t_.filters[2 * image + 1], t_.spectra + 2 * image * t_.layout.size());
  }

 private:
  [[nodiscard]] int turned(int direction, int steps) const {
    return (direction - steps + 8 * sectors_) % (4 * sectors_);
  }

  void make_beams(const float* pixels, Filter filter) {
    const int origin = t_.box / 2;
    for (int y = 0; y < t_.box; ++y) {
      for (int x = 0; x < t_.box; ++x)
        image_(x - origin, y - origin) = {*pixels++ - filter.background, 0};
    }
    image_.transform(LineFft::Kind::forward);
    Filter other = filter;
    other.beam = -filter.beam;
    for_each_place(t_.box, [&](int x, int y, std::size_t i) {
      const auto beam = [&](const Filter& through) {
        const Sample sample =
            filtered<Formula::ewald>(through, static_cast<float>(x), static_cast<float>(y),
                                     image_(x, y).re, image_(x, y).im);
        return Complex{sample.re, sample.im};
      };
      beams_[i] = {beam(filter), beam(other)};
    });
    // The origin lies on every seam, and a real image keeps only the real part there.
    for_each_place(t_.box, [&](int x, int y, std::size_t i) {
      if (x == 0 && y == 0) beams_[i].first.im = beams_[i].second.im = 0;
    });
  }

  void mask_sector(int sector) {
    const auto scale = static_cast<float>(1.0 / static_cast<double>(directions_.size()));
    for_each_place(t_.box, [&](int x, int y, std::size_t i) {
      auto [real, imaginary] = beams_[i];
      if (turned(directions_[i], 2 * sector) >= 2 * sectors_) std::swap(real, imaginary);
      image_(x, y) = {scale * (real.re - imaginary.im), scale * (real.im + imaginary.re)};
    });
    image_.transform(LineFft::Kind::inverse);

    double re = 0;
    double im = 0;
    double area = 1e-30;
    for_each_place(t_.box, [&](int x, int y, std::size_t i) {
      re += outside_[i] * image_(x, y).re;
      im += outside_[i] * image_(x, y).im;
      area += outside_[i];
    });
    padded_.clear();
    // Pixels run from -box / 2, frequencies up to box / 2; the mask is the same both ways.
    for_each_place(t_.box, [&](int x, int y, std::size_t i) {
      const Complex pixel = image_(-x, -y);
      padded_(-x, -y) = {std::lerp(pixel.re, static_cast<float>(re / area), outside_[i]),
                         std::lerp(pixel.im, static_cast<float>(im / area), outside_[i])};
    });
    padded_.transform(LineFft::Kind::forward);
  }

  void keep_wedges(int sector) {
    for_each_place(t_.padded_box, [&](int x, int y, std::size_t i) {
      const int from_wedge = turned(padded_directions_[i], 2 * sector + sectors_ - 1);
      if (from_wedge % (2 * sectors_) >= 2) return;
      const Complex here = padded_(x, y);
      const Complex opposite = padded_(-x, -y);
      result_(x, y) = from_wedge < 2
                          ? Complex{(here.re + opposite.re) / 2, (here.im - opposite.im) / 2}
                          : Complex{(here.im + opposite.im) / 2, (opposite.re - here.re) / 2};
    });
  }

  void write(const Filter& filter, Sample* first) {
    const SpectrumLayout& layout = t_.layout;
    std::fill_n(first, 2 * layout.size(), Sample{});
    const int highest = t_.highest();
    for (int u = std::max(layout.first_u, -highest); u <= highest; ++u) {
      Sample* row = first + (u - layout.first_u) * layout.pitch - layout.first_v;
      Sample* other_row = row + layout.size();
      for (int v = -highest; v <= highest; ++v) {
        const auto x = static_cast<float>(u);
        const auto y = static_cast<float>(v);
        row[v] = filtered<Formula::ewald>(filter, x, y, result_(u, v).re, result_(u, v).im);
        other_row[v] =
            filtered<Formula::ewald>(filter, x, y, result_(-u, -v).re, -result_(-u, -v).im);
      }
    }
  }

  const Transform& t_;
  int sectors_;
  Square image_;
  Square padded_;
  Square result_;
  std::vector<int> directions_;
  std::vector<int> padded_directions_;
  std::vector<std::pair<Complex, Complex>> beams_;
  std::vector<float> outside_;
};

}  // namespace

void split_beams(const Transform& transform, const BeamMask& mask, const runtime::Team& team) {
  BeamSplitter splitter(transform, mask);
  team.share(static_cast<std::size_t>(transform.count),
             [&](std::size_t image) { splitter.run(image); });
}

}  // namespace asterism::fourier
