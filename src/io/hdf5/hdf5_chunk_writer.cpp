#include "io/hdf5/hdf5_chunk_writer.hpp"

#include <cerrno>
#include <cstring>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

Hdf5Id reopen(const OutputFile& output) {
  const Hdf5Lock lock;
  return Hdf5Id(H5Fopen(output.partial_path().c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
}

}  // namespace

Hdf5ChunkWriter::Hdf5ChunkWriter(const OutputFile& output, const std::vector<std::string>& paths)
    : output_(output), file_(reopen(output)) {
  const Hdf5Lock lock;
  for (const std::string& path : paths) {
    if (!arrays_.emplace_back(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)).is_valid())
      fail(Hdf5Lock::last_error());
  }
}

void Hdf5ChunkWriter::write(std::size_t array, const std::array<int, 3>& corner,
                            std::span<const std::byte> chunk) {
  Chunk copy{array, {corner.begin(), corner.end()}, {chunk.begin(), chunk.end()}};
  std::unique_lock lock(mutex_);
  waiting_.push_back(std::move(copy));
  if (waiting_.size() > 1) return;
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const Chunk& next = waiting_.front();
    lock.unlock();
    store(next);
    lock.lock();
  }
}

void Hdf5ChunkWriter::store(const Chunk& chunk) const {
  const Hdf5Lock lock;
  errno = 0;
  if (H5Dwrite_chunk(arrays_[chunk.array], H5P_DEFAULT, 0, chunk.corner.data(), chunk.bytes.size(),
                     chunk.bytes.data()) < 0)
    fail(errno != 0 ? std::strerror(errno) : Hdf5Lock::last_error());
}

void Hdf5ChunkWriter::close() {
  bool is_whole = true;
  for (Hdf5Id& array : arrays_) is_whole = array.close() && is_whole;
  if (!file_.close() || !is_whole) fail(std::strerror(errno));
}

void Hdf5ChunkWriter::fail(std::string_view cause) const {
  fail_run("cannot write {}: {}", output_.path().string(), cause);
}

}  // namespace asterism::io
