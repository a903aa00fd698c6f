#pragma once

#include "codelets/ctf/filter.hpp"
#include "codelets/project/spectrum.hpp"

namespace asterism::project {

/// The plane of a map's spectrum that is an image's transform, and the image's optics.
struct CentralSlice {
  /// As insertion would apply it. Projection turns the phases the other way.
  ctf::Filter filter;
  /// Sample (u, v) lies at u from_u + v from_v.
  float from_u[3];
  float from_v[3];
  /// -1 for an image that is stored mirrored in x, and otherwise 1.
  float mirror;
};

/// The arguments of a projection and of its adjoint. With V read trilinearly, (x, y) in pixels from
/// pixel box / 2, and the samples within box / 2 of the origin:
///
///     image(x, y) = Σ factor(u, v) V(u from_u + v from_v) exp(2 pi i (u x + v y) / box)
///
/// `images` is as [image][y][x]. Two go through each FFT, as its real and its imaginary part.
struct Slicing {
  MapSpectrum spectrum;
  int box;
  int count;
  /// The projections are subtracted from the images, or the adjoint adds to the spectrum.
  bool updates;
  const CentralSlice* slices = nullptr;
  float* images = nullptr;

  [[nodiscard]] ASTERISM_SHARED float* row(int image, int y) const {
    return images + (static_cast<std::ptrdiff_t>(image) * box + y) * box;
  }
  /// Where a row or column of an image lies in its FFT.
  [[nodiscard]] ASTERISM_SHARED int wrapped_pixel(int pixel) const {
    return fft::wrapped(pixel - box / 2, box);
  }
};

/// How one sample of an image depends on the spectrum: it is `factor` times the interpolated value,
/// or times its conjugate if `side` is -1.
struct SliceSample {
  /// The first of the eight neighbours, from the spectrum's corner, and the distances from it.
  int cell[3];
  float fraction[3];
  float side;
  Complex factor;

  [[nodiscard]] ASTERISM_SHARED bool counts() const { return factor.re != 0 || factor.im != 0; }
};

/// The size of a sample's factor and the turn of its phase.
ASTERISM_SHARED void optics_at(const CentralSlice& slice, float u, float v, float& size,
                               float& turns) {
  const ctf::Correction c =
      ctf::correction_at<ctf::Formula::special>(slice.filter, slice.mirror * u, v);
  size = c.factor * ctf::by_use(slice.filter, ctf::CtfUse::premultiplied, c.weight, 1);
  turns = -c.turns;
}

ASTERISM_SHARED float coordinate(const CentralSlice& slice, int axis, float u, float v) {
  return slice.mirror * u * slice.from_u[axis] + v * slice.from_v[axis];
}

/// -1 if the sample's opposite is the one that is stored.
ASTERISM_SHARED float side_at(const CentralSlice& slice, float u, float v) {
  return coordinate(slice, 0, u, v) < 0 ? -1.0F : 1.0F;
}

/// Along one axis, for a coordinate on the stored side.
ASTERISM_SHARED void locate(float place, int axis, int radius, int& cell, float& fraction) {
  const auto least = static_cast<float>(axis == 0 ? 0 : -radius);
  const float below =
      lesser(greater(nearest_whole(place - 0.5F), least), static_cast<float>(radius - 1));
  cell = static_cast<int>(below - least);
  fraction = place - below;
}

ASTERISM_SHARED Complex* first_neighbour(const MapSpectrum& spectrum, const int* cell) {
  return spectrum.values + static_cast<std::size_t>(cell[0]) * spectrum.plane_size() +
         static_cast<std::size_t>(cell[2]) * spectrum.side() + static_cast<std::size_t>(cell[1]);
}

/// Calls `visit(value, weight)` for the sample's four neighbours in the first plane or the second.
template <class Visit>
ASTERISM_SHARED void visit_plane(const MapSpectrum& spectrum, const SliceSample& s, bool is_second,
                                 const Visit& visit) {
  Complex* first = first_neighbour(spectrum, s.cell) + (is_second ? spectrum.plane_size() : 0);
  const float share = is_second ? s.fraction[0] : 1 - s.fraction[0];
  const float upper = share * s.fraction[2];
  const float lower = share - upper;
  visit(first[0], lower - lower * s.fraction[1]);
  visit(first[1], lower * s.fraction[1]);
  visit(first[spectrum.side()], upper - upper * s.fraction[1]);
  visit(first[spectrum.side() + 1], upper * s.fraction[1]);
}

ASTERISM_SHARED Complex with_factor(const SliceSample& s, const Complex& value) {
  const float im = s.side * value.im;
  return {value.re * s.factor.re - im * s.factor.im, value.re * s.factor.im + im * s.factor.re};
}

ASTERISM_SHARED Complex with_adjoint_factor(const SliceSample& s, const Complex& value) {
  return {value.re * s.factor.re + value.im * s.factor.im,
          s.side * (value.im * s.factor.re - value.re * s.factor.im)};
}

/// Sets a sample of a pair's transform, and its opposite, from the samples of the two images.
ASTERISM_SHARED void join_pair(const Complex& a, const Complex& b, Complex& at, Complex& opposite) {
  if (&at == &opposite) {
    at = {a.re, b.re};
  } else {
    at = {a.re - b.im, a.im + b.re};
    opposite = {a.re + b.im, b.re - a.im};
  }
}

/// The adjoint of that, for one of the images.
ASTERISM_SHARED Complex part_of_pair(bool is_second, const Complex& at, const Complex& opposite) {
  if (&at == &opposite) return {is_second ? at.im : at.re, 0};
  return is_second ? Complex{at.im + opposite.im, opposite.re - at.re}
                   : Complex{at.re + opposite.re, at.im - opposite.im};
}

void project_slices(const Slicing& slicing, const runtime::Team& team);
void project_slices(const Slicing& slicing, runtime::CudaWorker& worker);

void insert_slices(const Slicing& slicing, const runtime::Team& team);
void insert_slices(const Slicing& slicing, runtime::CudaWorker& worker);

}  // namespace asterism::project
