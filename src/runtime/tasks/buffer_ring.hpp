#pragma once

#include <vector>

#include "runtime/tasks/data.hpp"

namespace asterism::runtime {

/// A few arrays that are used in turn, each made at its first turn. A task that overwrites one
/// waits by itself for those that still read it.
template <class T>
class BufferRing {
 public:
  BufferRing() = default;

  /// Of `turns` uses in all, at most `arrays` are under way at once. Arrays that cross the bus are
  /// pinned if they are used often enough to repay that.
  BufferRing(std::size_t turns, std::size_t arrays, std::size_t capacity)
      : BufferRing(arrays, capacity, turns > 2 * arrays ? Memory::pinned : Memory::pageable) {}
  BufferRing(std::size_t arrays, std::size_t capacity, Memory memory)
      : size_(arrays), capacity_(capacity), memory_(memory) {}

  /// Arrays that are shorter than this are made anew at their next turn.
  void reserve(std::size_t count) {
    if (count > capacity_) capacity_ = count + count / 4;
  }

  Ref<T> operator[](std::size_t turn) { return at(turn, memory_); }
  /// For a turn in which the array stays on a GPU.
  Ref<T> unpinned(std::size_t turn) { return at(turn, Memory::pageable); }

 private:
  Ref<T> at(std::size_t turn, Memory memory) {
    while (arrays_.size() <= turn % size_) arrays_.emplace_back(capacity_, memory);
    Data<T>& array = arrays_[turn % size_];
    if (array.to_fill().size() < capacity_) array = Data<T>(capacity_, memory);
    return array;
  }

  std::size_t size_ = 1;
  std::size_t capacity_ = 0;
  Memory memory_ = Memory::pageable;
  std::vector<Data<T>> arrays_;
};

}  // namespace asterism::runtime
