#include "io/hdf5/hdf5_chunks.hpp"

#include <climits>

#include "base/fail.hpp"
#include "base/host_device.hpp"

namespace asterism::io {

ChunkGrid::ChunkGrid(Indices its_shape, const Hdf5Id& layout) : shape(std::move(its_shape)) {
  std::vector<hsize_t> chunk(shape.size(), 1);
  H5Pget_chunk(layout, static_cast<int>(chunk.size()), chunk.data());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    sides.push_back(std::max<std::uint64_t>(chunk[axis], 1));
    counts.push_back(divide_up(shape[axis], sides[axis]));
  }
}

Box ChunkGrid::box_of(std::uint64_t chunk) const {
  Box box{place_of(counts, chunk), sides};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) box.start[axis] *= sides[axis];
  return box;
}

Box ChunkGrid::touched_by(const Box& box) const {
  Box touched = box;
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    touched.start[axis] /= sides[axis];
    touched.sides[axis] =
        divide_up(box.start[axis] + box.sides[axis], sides[axis]) - touched.start[axis];
  }
  return touched;
}

std::vector<std::uint64_t> ChunkGrid::chunks_in(const Box& box) const {
  std::vector<std::uint64_t> chunks;
  const Indices origin(sides.size());
  for_each_place(touched_by(box),
                 [&](const Indices& place) { chunks.push_back(offset_in(counts, origin, place)); });
  return chunks;
}

int ChunkGrid::rows() const {
  return sides.size() < 2 ? 1 : static_cast<int>(std::min<std::uint64_t>(sides.end()[-2], INT_MAX));
}

std::size_t ChunkGrid::cache_bytes(std::size_t element_bytes) const {
  double images = 1;
  double bytes = static_cast<double>(elements_in(sides) * element_bytes);
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    if (axis + 2 < sides.size()) images *= static_cast<double>(std::min(sides[axis], shape[axis]));
    if (axis > 0) bytes *= static_cast<double>(counts[axis]);
  }
  return images > 1 ? static_cast<std::size_t>(std::min(2 * bytes, 0x1p31)) : 0;
}

ChunkIndex::ChunkIndex(ChunkGrid its_grid, std::shared_ptr<const ReopenedDataset> dataset,
                       const std::filesystem::path& file)
    : grid(std::move(its_grid)),
      dataset_(std::move(dataset)),
      path_(file),
      file_([file] { return std::make_shared<InputFile>(file); }),
      file_bytes_(file_.get()->size()) {
  const Hdf5Lock lock;
  const std::shared_ptr<const Hdf5Id> open = dataset_->get();
  hsize_t user_block = 0;
  H5Pget_userblock(Hdf5Id(H5Fget_create_plist(Hdf5Id(H5Iget_file_id(*open)))), &user_block);
  const Hdf5Id space(H5Dget_space(*open));
  std::vector<hsize_t> most(grid.shape.size());
  H5Sget_simple_extent_dims(space, nullptr, most.data());
  // Versions of HDF5 differ in whether an address includes a user block, and some give another
  // chunk's if the frames themselves can grow.
  has_plain_addresses_ =
      user_block == 0 && std::equal(most.begin() + 1, most.end(), grid.shape.begin() + 1);
  hsize_t written = 0;
  // Counting visits every chunk, and a file that is followed is opened again and again.
  const bool is_counted = !has_swmr_writer(file) && H5Dget_num_chunks(*open, space, &written) >= 0;
  written_ = is_counted ? written : UINT64_MAX;
  constexpr std::uint64_t few = 16;
  if (grid.count() > few) return;
  std::vector<Stored> found;
  found.reserve(grid.count());
  for (std::uint64_t chunk = 0; chunk < grid.count(); ++chunk) found.push_back(find(chunk));
  found_ = std::move(found);
}

bool ChunkIndex::has_all_of(const ElementRange& range) const {
  bool has_all = true;
  if (is_complete()) return has_all;
  for_each_box(grid.shape, range, [&](const Box& box, std::uint64_t) {
    // A header may claim more chunks than a list could hold.
    has_all = has_all && elements_in(grid.touched_by(box).sides) <= written_ &&
              std::ranges::all_of(grid.chunks_in(box),
                                  [&](std::uint64_t chunk) { return bytes_of(chunk) > 0; });
  });
  return has_all;
}

std::size_t ChunkIndex::bytes_of(std::uint64_t chunk) const {
  if (!found_.empty()) return found_[chunk].bytes;
  const Hdf5Lock lock;
  hsize_t bytes = 0;
  if (H5Dget_chunk_storage_size(*dataset_->get(), corner_of(chunk).data(), &bytes) < 0) return 0;
  if (bytes > file_bytes_)
    fail_input("{} is damaged: one of its chunks is longer than the file", path_.string());
  return bytes;
}

ChunkIndex::Stored ChunkIndex::find(std::uint64_t chunk) const {
  if (!found_.empty()) return found_[chunk];
  const Hdf5Lock lock;
  const std::size_t bytes = bytes_of(chunk);
  if (bytes == 0) return {0};
  // HDF5 finds an address by counting chunks, and each costs as much as reading these bytes.
  constexpr std::size_t bytes_per_step = 200;
  constexpr std::uint64_t few_steps = 256;
  const bool is_quick = chunk < few_steps || chunk * bytes_per_step < bytes;
  if (has_plain_addresses_ && is_quick) return by_address(chunk);
  return {bytes, std::bind_front(&ChunkIndex::read_by_library, this, chunk)};
}

std::vector<hsize_t> ChunkIndex::corner_of(std::uint64_t chunk) const {
  const Indices corner = grid.box_of(chunk).start;
  return {corner.begin(), corner.end()};
}

ChunkIndex::Stored ChunkIndex::by_address(std::uint64_t chunk) const {
  unsigned skipped = 0;
  haddr_t address = 0;
  hsize_t bytes = 0;
  check(H5Dget_chunk_info_by_coord(*dataset_->get(), corner_of(chunk).data(), &skipped, &address,
                                   &bytes));
  return {bytes, [this, address, skipped](std::span<std::byte> stored) {
            file_.get()->read_at(address, stored);
            return skipped;
          }};
}

unsigned ChunkIndex::read_by_library(std::uint64_t chunk, std::span<std::byte> stored) const {
  const Hdf5Lock lock;
  // The file may have been opened anew since the chunk was found.
  if (bytes_of(chunk) != stored.size())
    fail_run("{} changed while it was being read", path_.string());
  const std::shared_ptr<const Hdf5Id> dataset = dataset_->get();
  const std::vector<hsize_t> corner = corner_of(chunk);
  unsigned skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t room = stored.size();
  check(H5Dread_chunk2(*dataset, H5P_DEFAULT, corner.data(), &skipped, stored.data(), &room));
#else
  check(H5Dread_chunk(*dataset, H5P_DEFAULT, corner.data(), &skipped, stored.data()));
#endif
  return skipped;
}

void ChunkIndex::check(herr_t status) const {
  if (status < 0)
    fail_input("cannot read a chunk of {}: {}", path_.string(), Hdf5Lock::last_error());
}

}  // namespace asterism::io
