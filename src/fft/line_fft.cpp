#include "fft/line_fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "base/fail.hpp"

namespace asterism::fft {
namespace {

fftwf_complex* as_fftw(const Complex* values) {
  return reinterpret_cast<fftwf_complex*>(const_cast<Complex*>(values));
}

// Measured plans would cost a small job more time than they save a large one.
fftwf_plan make_plan(LineFft::Kind kind, int length, int count) {
  const std::size_t size = LineFft::pitch(length) * static_cast<std::size_t>(count);
  AlignedVector<Complex> in(size);
  AlignedVector<Complex> out(size);
  const auto pitch = static_cast<int>(LineFft::pitch(length));
  if (kind == LineFft::Kind::real_forward) {
    return fftwf_plan_many_dft_r2c(1, &length, count, &in[0].re, nullptr, 1, pitch,
                                   as_fftw(out.data()), nullptr, 1, pitch, FFTW_ESTIMATE);
  }
  return fftwf_plan_many_dft(
      1, &length, count, as_fftw(in.data()), nullptr, 1, pitch, as_fftw(out.data()), nullptr, 1,
      pitch, kind == LineFft::Kind::forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
}

fftwf_plan find_plan(LineFft::Kind kind, int length, int count) {
  using Plan = std::unique_ptr<fftwf_plan_s, void (*)(fftwf_plan)>;
  static std::mutex mutex;
  static std::map<std::tuple<LineFft::Kind, int, int>, Plan> plans;

  const std::lock_guard lock(mutex);
  const std::tuple shape(kind, length, count);
  if (const auto found = plans.find(shape); found != plans.end()) return found->second.get();
  Plan plan(make_plan(kind, length, count), fftwf_destroy_plan);
  if (!plan) fail_run("FFTW cannot plan a transform of length {}", length);
  return plans.emplace(shape, std::move(plan)).first->second.get();
}

}  // namespace

int smooth_length(int least) {
  const auto power = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(least, 64))));
  for (const int eighths : {5, 6}) {
    const int length = power / 8 * eighths;
    if (length >= least && length % smooth_step == 0) return length;
  }
  return power;
}

LineFft::LineFft(Kind kind, int length, int count) : plan_(find_plan(kind, length, count)) {}

void LineFft::operator()(const float* in, Complex* out) const {
  fftwf_execute_dft_r2c(plan_, const_cast<float*>(in), as_fftw(out));
}

void LineFft::operator()(const Complex* in, Complex* out) const {
  fftwf_execute_dft(plan_, as_fftw(in), as_fftw(out));
}

}  // namespace asterism::fft
