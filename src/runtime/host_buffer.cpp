#include "runtime/host_buffer.hpp"

#include <sys/mman.h>

#include "runtime/fail.hpp"

namespace asterism::runtime {

HostBuffer::HostBuffer(std::size_t bytes) {
  if (bytes == 0) return;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    fail_run("out of memory: cannot allocate {}", describe_bytes(static_cast<double>(bytes)));
  }
  madvise(pages, bytes, MADV_HUGEPAGE);
  pages_ = {pages, Unmap{bytes}};
}

void HostBuffer::Unmap::operator()(void* pages) const { munmap(pages, bytes); }

}  // namespace asterism::runtime
