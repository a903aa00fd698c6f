#include "base/host_buffer.hpp"

#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "base/fail.hpp"

namespace asterism {

namespace {

#ifdef __SANITIZE_ADDRESS__
// The sanitizer knows nothing of mapped pages, and kernels work on little else.
constexpr std::size_t fence_bytes = 4096;
#else
constexpr std::size_t fence_bytes = 0;
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes) {
  if (bytes == 0) return;
  void* pages = mmap(nullptr, bytes + fence_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    fail_run("out of memory: cannot allocate {}", describe_bytes(static_cast<double>(bytes)));
  }
  madvise(pages, bytes, MADV_HUGEPAGE);
  ASAN_POISON_MEMORY_REGION(static_cast<char*>(pages) + bytes, fence_bytes);
  pages_ = {pages, Unmap{bytes}};
}

void HostBuffer::Unmap::operator()(void* pages) const {
  ASAN_UNPOISON_MEMORY_REGION(static_cast<char*>(pages) + bytes, fence_bytes);
  munmap(pages, bytes + fence_bytes);
}

}  // namespace asterism
