#include "io/hdf5_chunks.hpp"

#include <algorithm>
#include <array>

#include "io/hdf5_filters.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

using Corner = std::array<hsize_t, 3>;

Corner corner_of(int frame) { return {static_cast<hsize_t>(frame), 0, 0}; }

/// Fills a chunk, and says whether it went through its filter.
using RawReader = std::function<bool(std::span<std::byte>)>;

class Chunks {
 public:
  Chunks(Hdf5Id dataset, const std::filesystem::path& path)
      : dataset_(std::make_shared<Hdf5Id>(std::move(dataset))),
        file_(std::make_shared<InputFile>(path)) {
    hsize_t user_block = 0;
    H5Pget_userblock(Hdf5Id(H5Fget_create_plist(Hdf5Id(H5Iget_file_id(*dataset_)))), &user_block);
    Corner sides{};
    Corner most{};
    H5Sget_simple_extent_dims(Hdf5Id(H5Dget_space(*dataset_)), sides.data(), most.data());
    // Versions of HDF5 differ in whether an address includes a user block, and some give another
    // chunk's if the frames themselves can grow.
    has_plain_addresses_ = user_block == 0 && sides[1] == most[1] && sides[2] == most[2];
  }

  /// 0 if it was never written.
  [[nodiscard]] std::uint32_t bytes_of(int frame) const {
    if (!dataset_) return found_[static_cast<std::size_t>(frame)].first;
    const Hdf5Lock lock;
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(*dataset_, corner_of(frame).data(), &bytes) < 0) return 0;
    return static_cast<std::uint32_t>(bytes);
  }

  /// Finds every chunk now and closes the file, if they are few: a scan may have a file for each.
  bool let_go(int frames) {
    constexpr int few = 16;
    if (!has_plain_addresses_ || frames > few) return false;
    for (int frame = 0; frame < frames; ++frame) found_.emplace_back(bytes_of(frame), find(frame));
    dataset_.reset();
    file_.reset();
    return true;
  }

  [[nodiscard]] RawReader find(int frame) const {
    if (!dataset_) return found_[static_cast<std::size_t>(frame)].second;
    const Hdf5Lock lock;
    // HDF5 finds an address by counting chunks, and each costs as much as reading these bytes.
    constexpr std::size_t bytes_per_step = 200;
    constexpr int few_steps = 256;
    const std::size_t size = bytes_of(frame);
    const bool is_quick =
        frame < few_steps || static_cast<std::size_t>(frame) * bytes_per_step < size;
    const RawReader read = has_plain_addresses_ && is_quick ? by_address(frame) : by_library(frame);
    return [read, size, path = file_->path()](std::span<std::byte> chunk) {
      if (chunk.size() != size) fail_run("{} changed while it was being read", path.string());
      return read(chunk);
    };
  }

 private:
  static void check(herr_t status, int frame, const std::filesystem::path& path) {
    if (status < 0)
      fail_input("cannot read frame {} of {}: {}", frame, path.string(), Hdf5Lock::last_error());
  }

  // It keeps no file open, because a batch may have more files than there are descriptors.
  [[nodiscard]] RawReader by_address(int frame) const {
    unsigned skipped_filters = 0;
    haddr_t address = 0;
    hsize_t bytes = 0;
    check(H5Dget_chunk_info_by_coord(*dataset_, corner_of(frame).data(), &skipped_filters, &address,
                                     &bytes),
          frame, file_->path());
    return [=, open = std::weak_ptr(file_), path = file_->path()](std::span<std::byte> chunk) {
      const std::shared_ptr<InputFile> file = open.lock();
      (file ? file : std::make_shared<InputFile>(path))->read_at(address, chunk);
      return skipped_filters == 0;
    };
  }

  [[nodiscard]] RawReader by_library(int frame) const {
    return [frame, dataset = dataset_, path = file_->path()](std::span<std::byte> chunk) {
      const Hdf5Lock lock;
      unsigned skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
      std::size_t bytes = chunk.size();
      const herr_t status = H5Dread_chunk2(*dataset, H5P_DEFAULT, corner_of(frame).data(),
                                           &skipped_filters, chunk.data(), &bytes);
      // It reads nothing, and reports no error, if the chunk is larger than that.
      check(bytes <= chunk.size() ? status : -1, frame, path);
#else
      check(H5Dread_chunk(*dataset, H5P_DEFAULT, corner_of(frame).data(), &skipped_filters,
                          chunk.data()),
            frame, path);
#endif
      return skipped_filters == 0;
    };
  }

  std::shared_ptr<Hdf5Id> dataset_;
  std::shared_ptr<InputFile> file_;
  bool has_plain_addresses_;
  std::vector<std::pair<std::uint32_t, RawReader>> found_;
};

class ChunkFrames final : public Frames {
 public:
  ChunkFrames(Description description, Chunks chunks, ChunkFormat format)
      : Frames(std::move(description)), chunks_(std::move(chunks)), format_(format) {}

  void require(int frame) const override {
    if (chunks_.bytes_of(frame) == 0)
      fail_input("{} was never written, so it would read as zeros", name_of(frame));
  }

  [[nodiscard]] ChunkReader find_chunk(int frame) const override {
    return [read = chunks_.find(frame), format = format_,
            raw = raw_bytes()](std::span<std::byte> chunk) {
      if (read(chunk)) return list_blocks(chunk, format, raw);
      const auto size = static_cast<std::uint32_t>(chunk.size());
      return std::vector<Lz4Block>(size == raw ? 1 : 0,
                                   {0, 0, size, size, Lz4Block::Coding::stored});
    };
  }

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    require(frame);
    std::vector<std::byte> chunk(chunks_.bytes_of(frame));
    const std::vector<Lz4Block> blocks = find_chunk(frame)(chunk);
    if (blocks.empty()) fail_damaged(frame);
    const std::size_t size = bytes_of(about.type);
    const std::size_t first =
        static_cast<std::size_t>(first_row) * static_cast<std::size_t>(about.width) * size;
    const std::unique_ptr<std::byte[]> raw(new std::byte[raw_bytes()]);
    std::vector<std::byte> scratch;
    for (const Lz4Block& block : blocks) {
      if (block.to + block.raw_bytes <= first || block.to >= first + pixels.count * size) continue;
      if (!decode_block(block, chunk.data(), size, raw.get(), scratch)) fail_damaged(frame);
    }
    convert_pixels(&raw[first], {about.type, false}, pixels);
  }

 private:
  [[nodiscard]] std::size_t raw_bytes() const { return pixels() * bytes_of(about.type); }

  Chunks chunks_;
  ChunkFormat format_;
};

// Nothing where the reader has to decode, which then also finds out what is wrong.
std::optional<Packing> packing_of(const Chunks& chunks, const Frames::Description& about,
                                  ChunkFormat format) {
  Packing packing{};
  const std::uint64_t file_bytes = std::filesystem::file_size(about.files.front());
  for (int frame = 0; frame < about.count; ++frame) {
    packing.stored_bytes.push_back(chunks.bytes_of(frame));
    if (packing.stored_bytes.back() == 0) return std::nullopt;
    if (packing.stored_bytes.back() > file_bytes)
      fail_input("frame {} of {} is damaged: it is longer than its file", frame, about.name);
  }
  std::vector<std::byte> first(packing.stored_bytes.front());
  const std::optional<ChunkHeader> header =
      chunks.find(0)(first) ? read_chunk_header(first, format) : std::nullopt;
  constexpr std::size_t shortest_worth_listing = 256;
  if (!header || header->block_bytes < shortest_worth_listing ||
      exact_type(about.type) != about.type ||
      (format.is_shuffled && header->block_bytes > longest_short_block)) {
    return std::nullopt;
  }
  packing.shortest_block = packing.longest_block = header->block_bytes;
  return packing;
}

}  // namespace

std::shared_ptr<Frames> open_chunk_frames(Frames::Description description, Hdf5Id& dataset) {
  const Hdf5Lock lock;
  const Hdf5Id layout(H5Dget_create_plist(dataset));
  const std::optional<ChunkFormat> format = lz4_format_of(layout);
  if (!format || (format->is_shuffled && format->element_bytes != bytes_of(description.type)))
    return nullptr;
  std::array<hsize_t, 3> shape{};
  const std::array<hsize_t, 3> one_frame = {1, static_cast<hsize_t>(description.height),
                                            static_cast<hsize_t>(description.width)};
  if (H5Pget_chunk(layout, 3, shape.data()) != 3 || shape != one_frame || description.count < 1)
    return nullptr;

  Chunks chunks(std::move(dataset), description.files.front());
  description.packing = packing_of(chunks, description, *format);
  description.holds_files = !(description.packing && chunks.let_go(description.count));
  return std::make_shared<ChunkFrames>(std::move(description), std::move(chunks), *format);
}

}  // namespace asterism::io
