#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "asterism/view.hpp"

namespace support {

/// Memory on the host or on GPU 0, filled with these bytes.
std::shared_ptr<void> allocate_with(const void* bytes, std::size_t size, bool is_on_gpu);
void read_back(const void* memory, std::size_t size, void* bytes, bool is_on_gpu);

/// All that CUDA's runtime has copied between the host and a GPU for this process, StarPU included.
std::size_t bytes_over_the_bus();

/// An array of a caller's. With `random`, its axes are stored in any order and direction, with
/// gaps.
template <class T>
class CallerArray {
 public:
  CallerArray(const std::vector<T>& values, const asterism::Sides& sides, bool is_on_gpu,
              std::mt19937* random = nullptr)
      : sides_(sides), strides_(sides.size()), is_on_gpu_(is_on_gpu) {
    std::vector<std::size_t> axes(sides.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    if (random != nullptr) std::ranges::shuffle(axes, *random);
    const auto below = [&](unsigned end) {
      return random != nullptr ? static_cast<int>((*random)() % end) : 0;
    };
    for (const std::size_t axis : axes) {
      size_ += below(2);
      const bool is_reversed = below(3) == 1;
      strides_[axis] = is_reversed ? -size_ : size_;
      first_ += is_reversed ? (sides[axis] - 1) * size_ : 0;
      size_ *= sides[axis];
    }
    std::vector<T> stored(static_cast<std::size_t>(size_), gap);
    for (std::size_t i = 0; i < values.size(); ++i) stored[place_of(i)] = values[i];
    memory_ = allocate_with(stored.data(), stored.size() * sizeof(T), is_on_gpu);
  }

  [[nodiscard]] asterism::View view() const {
    asterism::View view(static_cast<T*>(memory_.get()) + first_,
                        {asterism::element_of<T>(),
                         sides_,
                         strides_,
                         {is_on_gpu_ ? asterism::DeviceKind::cuda : asterism::DeviceKind::cpu}});
    view.owner = memory_;
    return view;
  }

  /// Packed. Throws if anything between them has changed.
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> stored(static_cast<std::size_t>(size_));
    read_back(memory_.get(), stored.size() * sizeof(T), stored.data(), is_on_gpu_);
    std::vector<T> packed(view().size());
    for (std::size_t i = 0; i < packed.size(); ++i)
      packed[i] = std::exchange(stored[place_of(i)], gap);
    if (std::ranges::count(stored, gap) != size_) throw std::runtime_error("a gap was overwritten");
    return packed;
  }

 private:
  static constexpr T gap = 113;

  [[nodiscard]] std::size_t place_of(std::size_t i) const {
    std::int64_t place = first_;
    for (std::size_t axis = sides_.size(); axis-- > 0; i /= static_cast<std::size_t>(sides_[axis]))
      place += static_cast<std::int64_t>(i) % sides_[axis] * strides_[axis];
    return static_cast<std::size_t>(place);
  }

  asterism::Sides sides_;
  asterism::Sides strides_;
  bool is_on_gpu_;
  std::int64_t size_ = 1;
  std::int64_t first_ = 0;
  std::shared_ptr<void> memory_;
};

/// A Destination that makes a CallerArray for each result, and keeps the last.
template <class T>
struct CallerResult {
  asterism::Destination destination(bool is_on_gpu, std::mt19937* random = nullptr) {
    return [=, this](const asterism::Sides& sides, asterism::Element /*element*/) {
      array = std::make_unique<CallerArray<T>>(std::vector<T>(), sides, is_on_gpu, random);
      return array->view();
    };
  }

  std::unique_ptr<CallerArray<T>> array;
};

}  // namespace support
