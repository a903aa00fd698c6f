#pragma once

#include <mutex>

#include "base/grid_axis.hpp"
#include "codelets/scan/finish.hpp"
#include "io/stacks/stack_writer.hpp"
#include "pipeline/sink.hpp"
#include "runtime/run/run.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

inline const OutputKind slices_kind{"slices",
                                    {"Asterism backproject:", "Asterism sart:", "Asterism solve:"}};

/// The places of a slice's voxels from the axis, and the radius of the field of view, in one unit.
struct SliceGrid {
  Place first;
  Place step;
  double radius;
};

/// For headers and settings. Empty for plain floats.
std::string describe_format(const SliceFormat& format);

/// The row in which the first of these slices falls, if each further one has the next.
std::optional<int> first_row_of(const GridAxis& slices, const GridAxis& rows);

/// A job's part of a series of slices. Slices that follow the detector's rows are numbered by them,
/// so that jobs which differ only in their region may fill one folder. Any others count from 0.
struct SeriesPart {
  SeriesPart(const GridAxis& slices, std::optional<int> first_row, const SliceFormat& format);

  Span numbers;
  /// The slice that would have the number 0, which all parts have in common.
  GridAxis origin;
  /// The start of the series' settings.
  runtime::RunFingerprint settings;
};

/// The place of finished slices: files, or the memory of a Sink.
class SliceSink {
 public:
  /// The header is that of floats. `into` may not overlap the `input`.
  SliceSink(runtime::Run& run, const io::StackName& name, io::StackHeader header,
            const SliceFormat& format, const SliceGrid& grid, const Destination& into,
            const Input& input);

  [[nodiscard]] bool stays_on_gpu(runtime::Job& job) const { return sink_.stays_on_gpu(job); }
  [[nodiscard]] std::size_t slice_size() const {
    return static_cast<std::size_t>(header_.width) * static_cast<std::size_t>(header_.height);
  }

  /// Creates the files. All ranks call it once, before the first submit(). `has_whole_slices`
  /// promises that any rank could write the slices that it makes.
  void open(bool has_whole_slices = false);

  /// After open(): each rank submits its own slices, and sends none to rank 0. That needs a file
  /// for each slice, grey levels that are known beforehand, and a folder that all ranks see.
  [[nodiscard]] bool is_written_by_each_rank() const { return is_written_by_each_rank_; }

  /// Submits the tasks that finish these slices and write them. An array that is this rank's own
  /// is changed, on any device. One that has come from another may only be read, on the CPU.
  void submit(runtime::Job& job, runtime::Ref<float> voxels, const Span& slices,
              bool is_own = true);

  /// These two are for any thread, and refuse values that are not finite.
  void write(int slice, std::size_t first_pixel, std::span<const float> values);
  void finish_and_write(int slice, std::vector<float> values);

  /// How many pixels of a slice write() should get at a time.
  [[nodiscard]] std::size_t piece_size() const;

  /// On all ranks, once their tasks have ended: gives rank 0 the files that the others wrote.
  void collect();

  /// On rank 0: hands the whole files, and the preview, to the run, whose job must still be there.
  /// Returns the slices that no file or View has taken.
  std::vector<float> finish();

 private:
  void open_with_window(double low, double high);
  void write_held_slices();

  runtime::Run& run_;
  const io::StackName& name_;
  io::StackHeader header_;
  SliceFormat format_;
  Finishing finishing_;
  bool is_written_by_each_rank_ = false;
  std::optional<io::StackWriter> writer_;
  pipeline::Sink<float> sink_;
  /// The middle slice, if a preview is wanted.
  std::vector<float> preview_;
  /// Integers without a window wait here as floats, until the range of all slices is known.
  std::optional<OutputFile> held_;
  std::mutex mutex_;
  float least_ = HUGE_VALF;
  float most_ = -HUGE_VALF;
};

}  // namespace asterism::scan
