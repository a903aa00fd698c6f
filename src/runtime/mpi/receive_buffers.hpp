#pragma once

#include <array>

#include "runtime/mpi/ranks.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::runtime {

/// Two buffers that take arrays from other ranks in turn, so that tasks read one while the other
/// fills. Those tasks must be submitted before the next call, and run on the CPU.
class ReceiveBuffers {
 public:
  struct Received {
    std::string label;
    const Handle* array;
  };

  ReceiveBuffers(Ranks& ranks, Job& job) : ranks_(ranks), job_(job) {}

  Received receive(std::optional<int> from) {
    Buffer& buffer = buffers_[turn_++ % buffers_.size()];
    if (buffer.readers) job_.wait_for_group(*buffer.readers);
    std::string label = ranks_.receive(from, [&](std::size_t bytes) {
      constexpr std::size_t element = 64;
      if (!buffer.array || buffer.array->home().bytes() < bytes) {
        buffer.array.reset();
        buffer.array = std::make_unique<Handle>(bytes / element + 1, element, Memory::pageable);
      }
      return buffer.array->home().as<std::byte>();
    });
    buffer.readers = job_.begin_group();
    return {std::move(label), buffer.array.get()};
  }

 private:
  struct Buffer {
    std::unique_ptr<Handle> array;
    std::optional<std::size_t> readers;
  };

  Ranks& ranks_;
  Job& job_;
  std::array<Buffer, 2> buffers_;
  std::size_t turn_ = 0;
};

}  // namespace asterism::runtime
