#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <span>

#include "base/files/output_file.hpp"
#include "base/files/output_plan.hpp"
#include "base/span.hpp"
#include "io/stacks/stack_header.hpp"

namespace asterism::io {

/// The destination of slices: a .tif, .h5 or .mrc file, or a TIFF file for each slice if the name
/// is a pattern such as slice-%05d.tif or ends in a slash.
struct StackName {
  enum class Format { tiff, tiff_series, hdf5, mrc };

  /// Creates the folder of a series, whose files get these numbers and hold the key. An empty name
  /// plans no file. `option` is what messages call it.
  StackName(std::string_view option, const std::string& name, const Span& numbers,
            const OutputKind& kind, const std::string& series_key);

  Format format = Format::tiff_series;
  OutputPlan plan;
};

/// A writer of slices, which takes them in any order and from any thread.
class StackWriter {
 public:
  StackWriter(StackName name, StackHeader header);

  /// In the header's type, from this byte of the slice on. Only a series takes parts of slices.
  void write(int slice, std::span<const std::byte> pixels, std::size_t first_byte = 0);
  /// For a header of integers, these must be whole numbers within its type.
  void write_values(int slice, std::span<const float> values, std::size_t first_pixel = 0);

  /// The files of a series that this process has written, for the take_over() of another's writer.
  std::string hand_over();
  void take_over(const std::string& list);

  /// The whole files, still under their hidden names.
  std::list<OutputFile> finish();

 private:
  /// The progress of one file of a series.
  struct SliceFile {
    std::once_flag creation;
    std::size_t pixels_at = 0;
    std::atomic<std::size_t> bytes_written = 0;
  };

  [[nodiscard]] std::vector<std::byte> mrc_header(const Statistics& statistics) const;

  StackName name_;
  StackHeader header_;
  /// A list of one for each path, once it has been created.
  std::vector<std::list<OutputFile>> files_;
  std::vector<SliceFile> series_ = std::vector<SliceFile>(files_.size());
  std::uint64_t pixels_at_ = 0;
  std::vector<Statistics> statistics_;
};

}  // namespace asterism::io
