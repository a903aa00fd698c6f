#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "base/host_buffer.hpp"
#include "codelets/integrate/bin.hpp"

namespace asterism::integrate {

/// The sums of a task on the CPU, which its members add to.
class SharedSums {
 public:
  /// Narrows the bounds by the sums of the round before, and clears those.
  explicit SharedSums(const Binning& binning);

  /// Neighbouring bins have the same lock.
  std::mutex& lock_of(std::size_t bin) { return locks_[bin / 64 % locks_.size()]; }

 private:
  std::array<std::mutex, 61> locks_;
};

/// A member's own sums of the bins that it has met lately, so that its memory does not grow with
/// the bins of a cake.
class PartialSums {
 public:
  /// A bin's sums are [group][field][lane], for groups of `lanes` frames.
  PartialSums(const Binning& binning, SharedSums& shared, std::size_t lanes);

  /// Stays valid until the next call.
  double* of(std::uint32_t bin) {
    if (slots_[bin] == 0) {
      if (bins_.size() == capacity_) flush();
      bins_.push_back(bin);
      slots_[bin] = static_cast<std::uint32_t>(bins_.size());
    }
    return values_.as<double>().data() + (slots_[bin] - 1) * slot_size_;
  }

  /// Adds them to the shared ones.
  void flush();

 private:
  const Binning& binning_;
  SharedSums& shared_;
  std::size_t lanes_;
  std::size_t slot_size_;
  std::size_t capacity_;
  /// For each bin: its place in `bins_` counted from 1, or 0.
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> bins_;
  HostBuffer values_;
};

}  // namespace asterism::integrate
