#include "base/maths/random.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::scan {
namespace {

using runtime::Data;
using runtime::Job;
using runtime::Workloads;

constexpr int repeats = 3;

// About `scale` milliseconds of one core, at this many pixels a millisecond.
LineIntegrals lines_for(double scale, double rate, int views, int width) {
  const int rows = std::max(1, static_cast<int>(std::min(scale * rate, 3e7) / views / width));
  return {nullptr, views, rows, width, 0, rows};
}

std::size_t size_of(const LineIntegrals& lines) {
  return static_cast<std::size_t>(lines.views * lines.rows * lines.width);
}

void run_normalising(Job& job, double scale) {
  const LineIntegrals shape = lines_for(scale, 5e5, 128, 512);
  const Data raw(std::vector<std::uint16_t>(size_of(shape), 1000));
  const Data responses(
      std::vector<PixelResponse>(static_cast<std::size_t>(shape.rows * shape.width), {100, 1e-4F}));
  const Data<float> lines(size_of(shape));
  const Data counts(std::vector<PixelCounts>(1));
  for (int i = 0; i < repeats; ++i) {
    job.submit(NormaliseTask{raw,
                             responses,
                             0,
                             lines,
                             counts,
                             {.is_transmission = true, .takes_logarithm = true, .lines = shape},
                             {}});
  }
  job.wait();
}

template <class Task, class Filter>
void run_in_place(Job& job, const Filter& filter) {
  std::vector<float> values(size_of(filter.lines));
  Random random(1, 0);
  for (float& value : values) value = 0.5F + 0.1F * random.noise();
  const Data lines(values);
  for (int i = 0; i < repeats; ++i) job.submit(Task{{lines, filter}});
  job.wait();
}

void run_phase(Job& job, double scale) {
  const int views = 2 * std::clamp(static_cast<int>(scale), 1, 256);
  run_in_place<PhaseTask>(job, phase_filter_for({nullptr, views, 96, 480, 0, 96}, 16, 100));
}

void run_rings(Job& job, double scale) {
  run_in_place<RingTask>(job, RingFilter{lines_for(scale, 5e4, 512, 64), 21});
}

template <class Task, class Method>
void run_resampling(Job& job, const Method& method) {
  const Data from(std::vector<float>(size_of(method.from), 0.5F));
  const Data<float> to(size_of(method.to));
  for (int i = 0; i < repeats; ++i) job.submit(Task{{from, to, method}});
  job.wait();
}

void run_binning(Job& job, double scale) {
  const LineIntegrals to = lines_for(scale, 1e5, 128, 256);
  run_resampling<PixelBinningTask>(
      job,
      PixelBinning{{nullptr, to.views, 2 * to.rows, 2 * to.width, 0, 2 * to.rows}, to, 2, 2, true});
}

void run_unrolling(Job& job, double scale) {
  const LineIntegrals lines = lines_for(scale, 6e4, 64, 512);
  run_resampling<UnrollTask>(job, Unrolling{lines, lines, 0.3, 0.3, 1, 0.01});
}

void run_finishing(Job& job, double scale) {
  run_in_place<FinishTask>(job,
                           Finishing{lines_for(scale, 5e5, 16, 512), 0, 0, 1, 1, 1e4, 0, 1, 255});
}

}  // namespace

Workloads workloads_for(const Scan& scan, const SliceFormat& format) {
  Workloads workloads = {{{&NormaliseTask::codelet}, run_normalising}};
  if (scan.phase_strength > 0) workloads.push_back({{&PhaseTask::codelet}, run_phase});
  if (scan.ring_window) workloads.push_back({{&RingTask::codelet}, run_rings});
  if (scan.bin > 1) workloads.push_back({{&PixelBinningTask::codelet}, run_binning});
  if (scan.most_roll > 0) workloads.push_back({{&UnrollTask::codelet}, run_unrolling});
  if (format.circular_mask || format.window)
    workloads.push_back({{&FinishTask::codelet}, run_finishing});
  return workloads;
}

Workloads all_workloads() {
  return workloads_for({.phase_strength = 1, .ring_window = 21, .bin = 2, .most_roll = 1},
                       {.circular_mask = 1});
}

runtime::Forecast forecast_for(const Scan& scan, int rows, double voxels) {
  const double read = scan.views() * scan.pixels_read(rows);
  const double kept = 1.0 * scan.views() * rows * scan.width;
  const double bytes =
      read * static_cast<double>(bytes_of(scan.raw_type())) + sizeof(float) * voxels;
  runtime::Forecast forecast{
      {{&NormaliseTask::codelet, (scan.zinger_threshold > 0 ? 2 : 1) * read}}, bytes, bytes};
  // Phase retrieval pads its images to about twice their area.
  if (scan.phase_strength > 0) forecast.work.push_back({&PhaseTask::codelet, 2 * read});
  if (scan.ring_window) {
    const RingFilter filter{{nullptr, scan.views(), rows, scan.width, 0, rows}, *scan.ring_window};
    forecast.work.push_back({&RingTask::codelet, RingTask{{{}, filter}}.work()});
  }
  if (scan.bin > 1) forecast.work.push_back({&PixelBinningTask::codelet, read});
  if (scan.most_roll > 0) forecast.work.push_back({&UnrollTask::codelet, kept});
  return forecast;
}

}  // namespace asterism::scan
