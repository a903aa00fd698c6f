#include "cryo/maps/random_phases.hpp"

#include <algorithm>
#include <cmath>

#include "base/maths/elementary.hpp"
#include "fft/volume_fft.hpp"

namespace asterism::cryo {

// This gives the numbers of rand() in a program that never seeds it.
RandomPhases::RandomPhases(std::size_t first_shell) : least_squared_(first_shell * first_shell) {
  initstate_r(1, state_.data(), state_.size(), &generator_);
}

std::vector<std::uint16_t> RandomPhases::draw(std::size_t side) {
  const std::size_t columns = side / 2 + 1;
  const auto squared = [&](std::size_t k) { return std::min(k, side - k) * std::min(k, side - k); };
  std::vector<std::uint16_t> phases(side * columns * side);
  for (std::size_t z = 0; z < side; ++z) {
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < columns; ++x) {
        if (squared(z) + squared(y) + x * x < least_squared_) continue;
        std::int32_t bits = 0;
        random_r(&generator_, &bits);
        phases[(z * columns + x) * side + y] = static_cast<std::uint16_t>(bits >> 15);
      }
    }
  }
  return phases;
}

io::Map RandomPhases::apply(const runtime::Engine& engine, const io::Map& map) {
  const std::size_t side = map.side();
  const std::vector<std::uint16_t> phases = draw(side);
  fft::VolumeFft transform(engine.loop(), map.values(), map.box());
  const fft::VolumeFft::Grid grid = transform.grid();
  io::Map result(map.box(), map.pixel_size());
  std::move(transform).filter_into(result.values(), [&](std::size_t x, auto& plane) {
    std::vector<float> turns(plane.size());
    for (std::size_t z = 0; z < side; ++z) {
      const std::uint16_t* row = &phases[(z * (side / 2 + 1) + x) * side];
      for (std::size_t y = 0; y < side; ++y) turns[y * grid.pitch + z] = 0x1p-16F * row[y];
    }
    fft::VolumeFft::Plane changed(plane.size());
#pragma omp simd
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const float size = std::sqrt(plane[i].re * plane[i].re + plane[i].im * plane[i].im);
      changed[i].re = size * cosine_of_turns(turns[i]);
      changed[i].im = size * sine_of_turns(turns[i]);
    }
    // These planes hold their own Friedel mates, and a real map has only their symmetric part.
    const bool has_mates = x == 0 || 2 * x == side;
    grid.for_each_sample(x, [&](std::size_t i, std::size_t squared_radius) {
      if (squared_radius < least_squared_) return;
      const fft::Complex own = changed[i];
      if (!has_mates) return void(plane[i] = own);
      const fft::Complex mate = changed[grid.opposite(i)];
      plane[i] = {(own.re + mate.re) / 2, (own.im - mate.im) / 2};
    });
  });
  return result;
}

}  // namespace asterism::cryo
