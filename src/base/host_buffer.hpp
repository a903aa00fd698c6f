#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace asterism {

/// Zeroed, page-aligned memory that costs nothing until it is touched, in huge pages if possible.
class HostBuffer {
 public:
  HostBuffer() = default;
  explicit HostBuffer(std::size_t bytes);

  [[nodiscard]] void* data() const { return pages_.get(); }
  [[nodiscard]] std::size_t bytes() const { return pages_.get_deleter().bytes; }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(data()), bytes() / sizeof(T)};
  }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* pages) const;
  };
  std::unique_ptr<void, Unmap> pages_;
};

}  // namespace asterism
