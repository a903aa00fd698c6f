#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "asterism/device.hpp"
#include "base/host_buffer.hpp"

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's name for a handle

namespace asterism::runtime {

/// The kind of an array's host memory. Pinned memory crosses the bus while kernels run, and several
/// times as fast, but all its pages are allocated even if only a GPU uses the array.
enum class Memory { pageable, pinned };

/// An array that StarPU moves between devices. It lives within a Job, and its destructor waits
/// for the tasks that use it.
class Handle {
 public:
  Handle(std::size_t count, std::size_t element_bytes, Memory memory);
  /// Borrows the caller's memory, on the host or on a GPU that has a worker. What tasks write to
  /// the array is back there when the Handle ends.
  Handle(void* borrowed, std::size_t bytes, const Device& device);
  ~Handle();

  [[nodiscard]] _starpu_data_state* starpu() const { return starpu_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// Empty if the memory is borrowed.
  [[nodiscard]] const HostBuffer& home() const { return home_; }

  /// True once, if the array is to be pinned. The caller then has pin() called before its first
  /// use.
  [[nodiscard]] bool takes_pinning() const { return std::exchange(awaits_pinning_, false); }
  void pin() const;

  /// Waits for the tasks that write the array and brings it home.
  void fetch() const;

  /// The same, and frees its copies on the GPUs.
  void evict() const;

  /// A fetch() without waiting. Later tasks that write the array wait for release().
  [[nodiscard]] std::future<void> hold() const;
  void release() const;

  /// To the first GPU, by StarPU's model of the bus; 0 if there is none.
  [[nodiscard]] double transfer_seconds() const;

 private:
  void register_at(int node, void* address, std::size_t count, std::size_t element_bytes);

  HostBuffer home_;
  std::size_t bytes_;
  bool is_to_be_pinned_ = false;
  mutable bool awaits_pinning_ = false;
  mutable bool pinned_ = false;
  _starpu_data_state* starpu_ = nullptr;
};

/// A task's reference to a Data.
template <class T>
struct Ref {
  const Handle* handle = nullptr;
};

/// A typed Handle. Without starting values, the first task must write all that others read.
template <class T>
class Data {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Data(std::size_t count, Memory memory = Memory::pageable)
      : handle_(std::make_unique<Handle>(std::max<std::size_t>(count, 1), sizeof(T), memory)) {}

  explicit Data(const std::vector<T>& values) : Data(values.size()) {
    std::copy(values.begin(), values.end(), handle_->home().as<T>().begin());
  }

  // NOLINTNEXTLINE(google-explicit-constructor): tasks are aggregates of references
  operator Ref<T>() const { return {handle_.get()}; }

  /// For starting values: only before a task uses the array.
  [[nodiscard]] std::span<T> to_fill() { return handle_->home().as<T>(); }

  [[nodiscard]] std::span<const T> fetch() const {
    handle_->fetch();
    return handle_->home().as<const T>();
  }

 private:
  std::unique_ptr<Handle> handle_;
};

/// The way in which a task uses an array.
enum class Mode { read, write, update, accumulate };

/// One array of a task, and how the task uses it.
struct Access {
  const Handle* handle;
  Mode mode;
};

template <class T>
Access reads(Ref<T> data) {
  return {data.handle, Mode::read};
}

template <class T>
Access writes(Ref<T> data) {
  return {data.handle, Mode::write};
}

template <class T>
Access updates(Ref<T> data) {
  return {data.handle, Mode::update};
}

/// Reads and writes, one task at a time but in any order.
template <class T>
Access accumulates(Ref<T> data) {
  return {data.handle, Mode::accumulate};
}

}  // namespace asterism::runtime
