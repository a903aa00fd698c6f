#pragma once

#include "io/hdf5/array_box.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::io {

/// The elements of an array that one side of a virtual data set's mapping selects, in order.
class Selection {
 public:
  /// Along one axis: `count` blocks, which start `stride` apart.
  struct Axis {
    std::uint64_t start;
    std::uint64_t stride;
    std::uint64_t count;
    std::uint64_t block;

    [[nodiscard]] bool is_unlimited() const {
      return count == H5S_UNLIMITED || block == H5S_UNLIMITED;
    }
    [[nodiscard]] std::uint64_t size() const { return count * block; }
    /// The selected index with this number.
    [[nodiscard]] std::uint64_t at(std::uint64_t number) const {
      return start + number / block * stride + number % block;
    }
    /// How many of the selected indices are lower.
    [[nodiscard]] std::uint64_t below(std::uint64_t index) const;
  };
  using Hyperslab = std::vector<Axis>;

  /// Of an HDF5 data space, if it is one hyperslab or all of this shape. Else it is empty.
  static Hyperslab hyperslab_of(const Hdf5Id& space, const Indices& shape);

  Selection(Hyperslab axes, Indices shape);
  /// Of any data space with a limited selection.
  Selection(const Hdf5Id& space, const Indices& shape);

  /// False if it reaches beyond an axis other than the first, or has other axes than the array.
  [[nodiscard]] bool fits() const { return fits_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// How many of the selected elements come before this one of the array.
  [[nodiscard]] std::uint64_t below(std::uint64_t element) const;
  /// The selected element with this number, and some or all that follow it without a gap.
  [[nodiscard]] ElementRange run_at(std::uint64_t number) const;

 private:
  void list_runs(const Hdf5Id& space, const Indices& shape);

  /// Either these two, in which an axis that is selected whole is part of the one before it,
  Hyperslab axes_;
  Indices shape_;
  /// or the runs of an irregular selection, and the number of the first element of each.
  std::vector<ElementRange> runs_;
  std::vector<std::uint64_t> numbers_;
  std::uint64_t size_ = 0;
  bool fits_ = true;
};

}  // namespace asterism::io
