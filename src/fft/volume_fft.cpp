#include "fft/volume_fft.hpp"

#include <algorithm>
#include <cmath>

namespace asterism::fft {

VolumeFft::VolumeFft(ParallelLoop loop, std::span<const float> cube, int box,
                     std::span<const float> mask)
    : loop_(std::move(loop)),
      side_(static_cast<std::size_t>(box)),
      columns_(side_ / 2 + 1),
      pitch_(LineFft::pitch(box)),
      values_(columns_ * side_ * side_ * sizeof(Complex)),
      along_z_(LineFft::Kind::forward, box, box) {
  const LineFft along_x(LineFft::Kind::real_forward, box, box);
  const LineFft along_y(LineFft::Kind::forward, box, static_cast<int>(columns_));
  loop_(side_, [&](std::size_t z) {
    AlignedVector<float> rows(side_ * pitch_);
    Plane lines(rows.size());
    Plane turned(columns_ * pitch_);
    for (std::size_t y = 0; y < side_; ++y) {
      const std::size_t first = (z * side_ + y) * side_;
      float* row = &rows[y * pitch_];
      std::copy_n(&cube[first], side_, row);
      if (!mask.empty()) std::transform(row, row + side_, &mask[first], row, std::multiplies());
    }
    along_x(rows.data(), lines.data());
    transpose(lines.data(), pitch_, columns_, turned.data());
    along_y(turned.data(), lines.data());
    for (std::size_t x = 0; x < columns_; ++x)
      std::copy_n(&lines[x * pitch_], side_, stored(x) + z * side_);
  });
}

VolumeFft::Plane VolumeFft::finish(std::size_t x) const {
  Plane turned(side_ * pitch_);
  Plane lines(turned.size());
  transpose(stored(x), side_, side_, turned.data());
  along_z_(turned.data(), lines.data());
  return lines;
}

void VolumeFft::filter_into(std::span<float> cube,
                            const std::function<void(std::size_t, Plane&)>& change) && {
  const auto box = static_cast<int>(side_);
  const LineFft inverse(LineFft::Kind::inverse, box, box);
  loop_(columns_, [&](std::size_t x) {
    Plane plane = finish(x);
    Plane lines(plane.size());
    change(x, plane);
    inverse(plane.data(), lines.data());
    transpose(lines.data(), pitch_, side_, plane.data());
    inverse(plane.data(), lines.data());
    for (std::size_t z = 0; z < side_; ++z)
      std::copy_n(&lines[z * pitch_], side_, stored(x) + z * side_);
  });
  const auto scale = static_cast<float>(std::pow(box, -3));
  loop_(side_, [&](std::size_t z) {
    Plane spectra(side_ * pitch_);
    Plane lines(spectra.size());
    for (std::size_t x = 0; x < columns_; ++x) {
      for (std::size_t y = 0; y < side_; ++y) {
        const Complex value = stored(x)[z * side_ + y];
        spectra[y * pitch_ + (side_ - x) % side_] = {value.re, -value.im};
        spectra[y * pitch_ + x] = value;
      }
    }
    inverse(spectra.data(), lines.data());
    for (std::size_t y = 0; y < side_; ++y) {
      for (std::size_t x = 0; float& value : cube.subspan((z * side_ + y) * side_, side_))
        value = scale * lines[y * pitch_ + x++].re;
    }
  });
}

Complex* VolumeFft::stored(std::size_t x) const {
  return values_.as<Complex>().data() + x * side_ * side_;
}

void VolumeFft::transpose(const Complex* in, std::size_t in_pitch, std::size_t width,
                          Complex* out) const {
  constexpr std::size_t tile = 8;
  for (std::size_t first = 0; first < side_; first += tile) {
    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t j = first; j < std::min(first + tile, side_); ++j)
        out[i * pitch_ + j] = in[j * in_pitch + i];
    }
  }
}

}  // namespace asterism::fft
