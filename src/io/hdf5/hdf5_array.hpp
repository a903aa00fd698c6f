#pragma once

#include "io/core/reopened.hpp"
#include "io/hdf5/array_box.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::io {

/// A data set of numbers in any layout, as one row of elements that any thread may read. It takes
/// up no file descriptor for good.
class Hdf5Array {
 public:
  struct Description {
    /// For messages.
    std::string name;
    /// A single number has one axis.
    Indices shape;
    PixelType type;
    /// The most rows of an image that are compressed together.
    int rows_per_chunk = 1;
    /// The file that holds the data set comes first.
    std::vector<std::filesystem::path> files{};
  };

  /// Whether the elements of a range are in the file.
  struct Presence {
    /// Empty if all that have a source were written. Else it ends a sentence about the range.
    std::string fault{};
    /// 0 if all surely have a source. Ranges with the same number lack sources in the same places.
    std::uint64_t pattern = 0;
  };

  explicit Hdf5Array(Description description) : about(std::move(description)) {}
  virtual ~Hdf5Array() = default;
  Hdf5Array(const Hdf5Array&) = delete;
  Hdf5Array& operator=(const Hdf5Array&) = delete;

  /// What was never written reads as the fill value. False if compressed data are damaged.
  [[nodiscard]] virtual bool read(std::uint64_t first, const PixelBuffer& values) const = 0;

  [[nodiscard]] virtual Presence presence(const ElementRange& range) const = 0;

  /// Sets the elements from `first` on to 1 if they have no source, and else to 0.
  virtual void find_unmapped(std::uint64_t /*first*/, std::span<std::uint8_t> unmapped) const {
    std::ranges::fill(unmapped, 0);
  }

  /// The array that stores a range in one piece, and where. This one, if no other does.
  [[nodiscard]] virtual std::pair<const Hdf5Array*, std::uint64_t> holder_of(
      const ElementRange& range) const {
    return {this, range.first};
  }

  const Description about;
};

inline constexpr const char* never_written = "was never written";

/// `nesting` counts the virtual data sets that led here.
std::shared_ptr<const Hdf5Array> open_hdf5_array(const Hdf5File& file, const std::string& path,
                                                 int nesting = 0);

/// A data set that is closed while many others are in use.
using ReopenedDataset = Reopened<Hdf5Id>;

}  // namespace asterism::io
