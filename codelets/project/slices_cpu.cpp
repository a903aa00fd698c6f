#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/project/slices_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "codelets/project/slices.hpp"
#include "runtime/tasks/staged_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::project::HWY_NAMESPACE {
namespace {

using fft::AlignedVector;
using fft::LineFft;

/// The samples of one u within the image's circle, less those whose opposites are among them.
struct Chord {
  Chord(int box, int its_u) : u(its_u) {
    const auto highest = static_cast<int>(std::sqrt(box * box / 4.0 - u * u));
    first = u == 0 ? 0 : -highest;
    count = highest + 1 - first;
  }

  int u;
  int first;
  int count;
};

/// The SliceSamples of a chord, member by member so that their loops vectorise.
class ChordSamples {
 public:
  explicit ChordSamples(int box)
      : pitch_(static_cast<std::size_t>(box + lanes)), cells_(3 * pitch_), numbers_(6 * pitch_) {}

  void fill(const CentralSlice slice, int radius, const Chord& chord) {
    const auto u = static_cast<float>(chord.u);
    const int first = chord.first;
    const int padded = divide_up(chord.count, lanes) * lanes;
    float* sides = &numbers_[3 * pitch_];
    float* re = &numbers_[4 * pitch_];
    float* im = &numbers_[5 * pitch_];
#pragma omp simd
    for (int i = 0; i < padded; ++i) sides[i] = side_at(slice, u, static_cast<float>(first + i));
    for (int axis = 0; axis < 3; ++axis) {
      int* cells = &cells_[static_cast<std::size_t>(axis) * pitch_];
      float* fractions = &numbers_[static_cast<std::size_t>(axis) * pitch_];
#pragma omp simd
      for (int i = 0; i < padded; ++i) {
        locate(sides[i] * coordinate(slice, axis, u, static_cast<float>(first + i)), axis, radius,
               cells[i], fractions[i]);
      }
    }
#pragma omp simd
    for (int i = 0; i < padded; ++i)
      optics_at(slice, u, static_cast<float>(first + i), re[i], im[i]);
#pragma omp simd
    for (int i = 0; i < padded; ++i) {
      const float size = re[i];
      re[i] = size * cosine_of_turns(im[i]);
      im[i] = size * sine_of_turns(im[i]);
    }
  }

  HWY_INLINE SliceSample operator[](int i) const {
    const int* c = cells_.data() + i;
    const float* n = numbers_.data() + i;
    return {{c[0], c[pitch_], c[2 * pitch_]},
            {n[0], n[pitch_], n[2 * pitch_]},
            n[3 * pitch_],
            {n[4 * pitch_], n[5 * pitch_]}};
  }

 private:
  static constexpr int lanes = 16;

  std::size_t pitch_;
  std::vector<int> cells_;
  std::vector<float> numbers_;
};

/// One core's FFT between two images and their joint transform.
class PairFft {
 public:
  PairFft(const Slicing& slicing, LineFft::Kind kind)
      : s_(slicing),
        pitch_(LineFft::pitch(s_.box)),
        along_v_(kind, s_.box, s_.box),
        along_u_(kind, s_.box, group),
        transform_(static_cast<std::size_t>(s_.box) * pitch_),
        half_done_(transform_.size()),
        in_(group * pitch_),
        out_(group * pitch_) {}

  Complex& at(int u, int v) {
    return line(transform_, fft::wrapped(u, s_.box))[fft::wrapped(v, s_.box)];
  }

  void write_images(int image) {
    along_v_(transform_.data(), half_done_.data());
    for_each_group([&](int first, int count, const int* rows) {
      for (int u = 0; u < s_.box; ++u) {
        for (int i = 0; i < count; ++i) line(in_, i)[u] = line(half_done_, u)[rows[i]];
      }
      along_u_(in_.data(), out_.data());
      for_each_half_row(image, first, count, out_, [&](float* pixels, float* parts, int width) {
        if (s_.updates) {
          for (std::ptrdiff_t x = 0; x < width; ++x) pixels[x] -= parts[2 * x];
        } else {
          for (std::ptrdiff_t x = 0; x < width; ++x) pixels[x] = parts[2 * x];
        }
      });
    });
  }

  void read_images(int image) {
    std::ranges::fill(in_, Complex{});
    for_each_group([&](int first, int count, const int* rows) {
      for_each_half_row(image, first, count, in_, [](float* pixels, float* parts, int width) {
        for (std::ptrdiff_t x = 0; x < width; ++x) parts[2 * x] = pixels[x];
      });
      along_u_(in_.data(), out_.data());
      for (int u = 0; u < s_.box; ++u) {
        for (int i = 0; i < count; ++i) line(half_done_, u)[rows[i]] = line(out_, i)[u];
      }
    });
    along_v_(half_done_.data(), transform_.data());
  }

 private:
  static constexpr int group = 8;

  Complex* line(AlignedVector<Complex>& lines, int number) const {
    return lines.data() + static_cast<std::size_t>(number) * pitch_;
  }

  /// Of the images' rows, with their places in the FFT.
  template <class Body>
  void for_each_group(const Body& body) const {
    for (int first = 0; first < s_.box; first += group) {
      const int count = std::min(group, s_.box - first);
      int rows[group];
      for (int i = 0; i < count; ++i) rows[i] = s_.wrapped_pixel(first + i);
      body(first, count, rows);
    }
  }

  /// With its real or imaginary parts in the lines.
  template <class Body>
  void for_each_half_row(int image, int first, int count, AlignedVector<Complex>& lines,
                         const Body& body) const {
    const int origin = s_.box / 2;
    for (int part = 0; part < std::min(2, s_.count - image); ++part) {
      for (int i = 0; i < count; ++i) {
        float* pixels = s_.row(image + part, first + i);
        body(pixels, &line(lines, i)[s_.box - origin].re + part, origin);
        body(pixels + origin, &line(lines, i)->re + part, s_.box - origin);
      }
    }
  }

  const Slicing& s_;
  std::size_t pitch_;
  LineFft along_v_;
  LineFft along_u_;
  /// As [u][v] and [u][y].
  AlignedVector<Complex> transform_;
  AlignedVector<Complex> half_done_;
  AlignedVector<Complex> in_;
  AlignedVector<Complex> out_;
};

// The neighbours come from memory. The first loop is short, so that many are on their way at once,
// and it takes those along ky together.
void interpolate(const MapSpectrum spectrum, const ChordSamples& samples, int count,
                 std::array<Complex, 2>* pairs, Complex* out) {
  for (int i = 0; i < count; ++i) {
    const SliceSample sample = samples[i];
    const Complex* first = first_neighbour(spectrum, sample.cell);
    const float* rows[] = {&first->re, &first[spectrum.side()].re, &first[spectrum.plane_size()].re,
                           &first[spectrum.plane_size() + spectrum.side()].re};
    float* mixed = &pairs[i][0].re;
#pragma omp simd
    for (int n = 0; n < 4; ++n) {
      const float near = rows[0][n] + sample.fraction[2] * (rows[1][n] - rows[0][n]);
      const float far = rows[2][n] + sample.fraction[2] * (rows[3][n] - rows[2][n]);
      mixed[n] = near + sample.fraction[0] * (far - near);
    }
  }
  for (int i = 0; i < count; ++i) {
    const SliceSample sample = samples[i];
    const auto [a, b] = pairs[i];
    const float share = sample.fraction[1];
    out[i] = with_factor(sample, {a.re + share * (b.re - a.re), a.im + share * (b.im - a.im)});
  }
}

/// The samples of some images on their way into the spectrum. Each has its value as its factor.
struct PendingSamples {
  explicit PendingSamples(std::size_t count) : samples(count), planes(count) {}

  std::vector<SliceSample> samples;
  /// The first of each sample, kept apart so that all members can scan them.
  std::vector<std::int16_t> planes;
};

void add_to_planes(const MapSpectrum spectrum, const PendingSamples& pending, std::size_t count,
                   int first, int end) {
  for (std::size_t i = 0; i < count; ++i) {
    const int plane = pending.planes[i];
    if (plane + 1 < first || plane >= end) continue;
    const SliceSample sample = pending.samples[i];
    const auto add = [&](Complex& sum, float weight) {
      sum = {sum.re + weight * sample.factor.re, sum.im + weight * sample.factor.im};
    };
    if (plane >= first) visit_plane(spectrum, sample, false, add);
    if (plane + 1 < end) visit_plane(spectrum, sample, true, add);
  }
}

}  // namespace

void project_kernel(const Slicing& s, const runtime::Team& team) {
  PairFft fft(s, LineFft::Kind::inverse);
  ChordSamples samples(s.box);
  std::vector<Complex> first(static_cast<std::size_t>(s.box) + 1);
  std::vector<Complex> second(first.size());
  std::vector<std::array<Complex, 2>> pairs(first.size());
  team.share(static_cast<std::size_t>(divide_up(s.count, 2)), [&](std::size_t pair) HWY_ATTR {
    const int image = 2 * static_cast<int>(pair);
    std::ranges::fill(second, Complex{});
    for (int u = 0; u <= s.box / 2; ++u) {
      const Chord chord(s.box, u);
      for (int part = 0; part < std::min(2, s.count - image); ++part) {
        samples.fill(s.slices[image + part], s.spectrum.radius, chord);
        interpolate(s.spectrum, samples, chord.count, pairs.data(),
                    (part == 0 ? first : second).data());
      }
      for (std::size_t i = 0; i < static_cast<std::size_t>(chord.count); ++i) {
        const int v = chord.first + static_cast<int>(i);
        join_pair(first[i], second[i], fft.at(u, v), fft.at(-u, -v));
      }
    }
    fft.write_images(image);
  });
}

// In turn, each member prepares the samples of two images, and adds all samples to its own planes.
void insert_kernel(const Slicing& s, const runtime::Team& team) {
  constexpr std::int16_t no_plane = -2;
  PairFft fft(s, LineFft::Kind::forward);
  ChordSamples samples(s.box);
  std::size_t per_image = 0;
  for (int u = 0; u <= s.box / 2; ++u) per_image += static_cast<std::size_t>(Chord(s.box, u).count);
  const int most = std::min(s.count, 2 * team.size());
  auto& pending = team.common<PendingSamples>(static_cast<std::size_t>(most) * per_image);

  const auto prepare = [&](int image, bool is_second, std::size_t at) HWY_ATTR {
    for (int u = 0; u <= s.box / 2; ++u) {
      const Chord chord(s.box, u);
      samples.fill(s.slices[image], s.spectrum.radius, chord);
      for (int i = 0; i < chord.count; ++i, ++at) {
        const int v = chord.first + i;
        SliceSample& sample = pending.samples[at] = samples[i];
        pending.planes[at] = sample.counts() ? static_cast<std::int16_t>(sample.cell[0]) : no_plane;
        sample.factor =
            with_adjoint_factor(sample, part_of_pair(is_second, fft.at(u, v), fft.at(-u, -v)));
      }
    }
  };
  // With views from all sides, the samples in a plane fall off evenly with its kx.
  const auto first_plane = [&](int member) {
    const double share = 1 - std::sqrt(1 - static_cast<double>(member) / team.size());
    return static_cast<int>(std::lround(share * (s.spectrum.radius + 1)));
  };

  runtime::StagedLoops stages(team);
  stages.share(s.updates ? 0 : s.spectrum.radius + 1, [&](int plane) {
    const std::size_t size = s.spectrum.plane_size();
    std::fill_n(s.spectrum.values + static_cast<std::size_t>(plane) * size, size, Complex{});
  });
  for (int first = 0; first < s.count; first += most) {
    const int count = std::min(most, s.count - first);
    stages.share(divide_up(count, 2), [&](int pair) HWY_ATTR {
      fft.read_images(first + 2 * pair);
      for (int i = 2 * pair; i < std::min(2 * pair + 2, count); ++i)
        prepare(first + i, i % 2 == 1, static_cast<std::size_t>(i) * per_image);
    });
    stages.share(team.size(), [&](int member) HWY_ATTR {
      add_to_planes(s.spectrum, pending, static_cast<std::size_t>(count) * per_image,
                    first_plane(member), first_plane(member + 1));
    });
  }
}

}  // namespace asterism::project::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::project {

HWY_EXPORT(project_kernel);
HWY_EXPORT(insert_kernel);

void project_slices(const Slicing& slicing, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(project_kernel)(slicing, team);
}

void insert_slices(const Slicing& slicing, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(insert_kernel)(slicing, team);
}

}  // namespace asterism::project
#endif
