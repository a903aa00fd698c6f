#include "simulate/phantom.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include "cryo/pose.hpp"

namespace asterism::simulate {

using fft::LineFft;
using std::numbers::pi;

Phantom::Phantom(int side) : box(side) {
  constexpr int count = 24;
  for (int i = 0; i < count; ++i) {
    const double along = (i + 0.5) / count;
    const double angle = 2.4 * i;
    const double spread =
        0.22 * std::sqrt(std::sin(pi * along)) * (0.55 + 0.45 * std::cos(1.7 * i));
    // The smallest keep some signal up to the Nyquist frequency at any box.
    const double sigma = std::max(1.0, box * 0.05 * std::pow(0.5, i % 4 * (i % 4) * 0.5));
    atoms.push_back(
        {1.0 * box *
             Vector3{spread * std::cos(angle), spread * std::sin(angle), 0.44 * (along - 0.5)},
         sigma, std::sqrt(std::max(1.0, box * 0.05) / sigma)});
  }
}

io::Map Phantom::map(double pixel_size) const {
  io::Map map(box, pixel_size);
  for (const Atom& atom : atoms) {
    const auto profile = [&](double centre) {
      std::vector<float> values;
      for (int i = -box / 2; i < box - box / 2; ++i) {
        const double distance = (i - centre) / atom.sigma;
        values.push_back(
            std::abs(distance) < 6 ? static_cast<float>(std::exp(-distance * distance / 2)) : 0);
      }
      return values;
    };
    const std::vector<float> xs = profile(atom.centre.x());
    const std::vector<float> ys = profile(atom.centre.y());
    const std::vector<float> zs = profile(atom.centre.z());
    for (std::size_t z = 0; z < map.side(); ++z) {
      for (std::size_t y = 0; y < map.side(); ++y) {
        const auto factor = static_cast<float>(atom.peak) * zs[z] * ys[y];
        if (factor == 0) continue;
        const std::span<float> row = map.row(z, y);
        for (std::size_t x = 0; x < row.size(); ++x) row[x] += factor * xs[x];
      }
    }
  }
  return map;
}

PhantomRenderer::PhantomRenderer(const Phantom& phantom, const cryo::OpticsPhases& phases)
    : phantom_(phantom),
      phases_(phases),
      box_(phantom.box),
      pitch_(LineFft::pitch(box_)),
      re_(static_cast<std::size_t>(box_ / 2 + 1) * pitch_),
      im_(re_.size()),
      lines_(static_cast<std::size_t>(box_) * pitch_),
      transformed_(lines_.size()) {}

// A Gaussian's transform is a product of one function of u and one of v.
void PhantomRenderer::add_atom(const Phantom::Atom& atom, double x, double y) {
  const double decay = 2 * std::pow(pi * atom.sigma / box_, 2);
  const int reach = std::min((box_ - 1) / 2, static_cast<int>(std::sqrt(16 / decay)));
  const auto factors = [&](double place) {
    const std::complex<double> step = std::polar(1.0, -2 * pi * place / box_);
    std::vector<std::complex<float>> values;
    std::complex<double> phase = 1;
    for (int k = 0; k <= reach; ++k, phase *= step)
      values.emplace_back(std::exp(-decay * k * k) * phase);
    return values;
  };
  const auto last = static_cast<std::size_t>(reach);
  const auto side = static_cast<std::size_t>(box_);
  const std::vector<std::complex<float>> us = factors(x);
  const std::vector<std::complex<float>> vs = factors(y);
  std::vector<float> v_re(side);
  std::vector<float> v_im(side);
  for (std::size_t v = 0; v <= last; ++v) {
    v_re[v] = v_re[(side - v) % side] = vs[v].real();
    v_im[(side - v) % side] = -vs[v].imag();
    v_im[v] = vs[v].imag();
  }

  const auto mass = static_cast<float>(atom.peak * std::pow(2 * pi * atom.sigma * atom.sigma, 1.5));
  for (std::size_t u = 0; u <= last; ++u) {
    const std::complex<float> factor = mass * us[u];
    float* re = &re_[u * pitch_];
    float* im = &im_[u * pitch_];
    for (const auto& range : {std::pair(std::size_t{0}, last + 1), std::pair(side - last, side)}) {
#pragma omp simd
      for (std::size_t v = range.first; v < range.second; ++v) {
        re[v] += factor.real() * v_re[v] - factor.imag() * v_im[v];
        im[v] += factor.real() * v_im[v] + factor.imag() * v_re[v];
      }
    }
  }
}

void PhantomRenderer::project(const io::ParticleImage& particle, std::span<float> pixels) {
  std::fill(re_.begin(), re_.end(), 0.0F);
  std::fill(im_.begin(), im_.end(), 0.0F);
  const Matrix3 pose = cryo::pose_of(particle);
  const int origin = box_ / 2;
  for (const Phantom::Atom& atom : phantom_.atoms) {
    add_atom(atom, origin + pose.row(0).dot(atom.centre) - particle.shift_x,
             origin + pose.row(1).dot(atom.centre) - particle.shift_y);
  }

  ctf::Filter filter{};
  phases_.write_phases(particle, false, filter);
  const int box = box_;
  const auto side = static_cast<std::size_t>(box);
  const std::size_t columns = side / 2 + 1;
  for (std::size_t u = 0; u < columns; ++u) {
    // Doubling the half that is kept makes the real part of the result the whole image.
    const float scale = (u == 0 ? 1.0F : 2.0F) / static_cast<float>(pixels.size());
    const auto x = static_cast<float>(u);
    const float* re = &re_[u * pitch_];
    const float* im = &im_[u * pitch_];
    fft::Complex* line = &lines_[u * pitch_];
    for (int v = 0; v < box; ++v) {
      const float ctf = scale * sine_of_turns(ctf::ctf_phase(
                                    filter, x, static_cast<float>(v <= origin ? v : v - box)));
      line[v].re = ctf * re[v];
      line[v].im = ctf * im[v];
    }
  }
  LineFft(LineFft::Kind::inverse, box_, static_cast<int>(columns))(lines_.data(),
                                                                   transformed_.data());
  std::fill(lines_.begin(), lines_.end(), fft::Complex{});
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t u = 0; u < columns; ++u) lines_[y * pitch_ + u] = transformed_[u * pitch_ + y];
  }
  LineFft(LineFft::Kind::inverse, box_, box_)(lines_.data(), transformed_.data());
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x) pixels[y * side + x] = transformed_[y * pitch_ + x].re;
  }
}

}  // namespace asterism::simulate
