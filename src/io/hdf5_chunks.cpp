#include "io/hdf5_chunks.hpp"

#include <algorithm>
#include <array>

#include "io/hdf5_filters.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

class Chunks {
 public:
  Chunks(Hdf5Id dataset, const std::filesystem::path& path)
      : dataset_(std::move(dataset)), file_(path) {
    hsize_t user_block = 0;
    H5Pget_userblock(Hdf5Id(H5Fget_create_plist(Hdf5Id(H5Iget_file_id(dataset_)))), &user_block);
    // Versions of HDF5 differ in whether an address includes that.
    has_plain_addresses_ = user_block == 0;
  }

  /// 0 if it was never written.
  [[nodiscard]] std::uint32_t bytes_of(int frame) const {
    const Hdf5Lock lock;
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset_, corner_of(frame).data(), &bytes) < 0) return 0;
    return static_cast<std::uint32_t>(bytes);
  }

  /// False if the chunk was stored without its filter.
  [[nodiscard]] bool read(int frame, std::span<std::byte> chunk) const {
    // HDF5 finds an address by counting chunks, and each costs as much as reading these bytes.
    constexpr std::size_t bytes_per_step = 200;
    const bool by_address =
        has_plain_addresses_ && static_cast<std::size_t>(frame) * bytes_per_step < chunk.size();
    unsigned skipped_filters = 0;
    haddr_t address = 0;
    {
      const Hdf5Lock lock;
      hsize_t bytes = 0;
      if (bytes_of(frame) != chunk.size())
        fail_run("{} changed while it was being read", file_.path().string());
      const std::array corner = corner_of(frame);
      if ((by_address ? H5Dget_chunk_info_by_coord(dataset_, corner.data(), &skipped_filters,
                                                   &address, &bytes)
                      : H5Dread_chunk(dataset_, H5P_DEFAULT, corner.data(), &skipped_filters,
                                      chunk.data())) < 0) {
        fail_input("cannot read frame {} of {}: {}", frame, file_.path().string(),
                   Hdf5Lock::last_error());
      }
    }
    if (by_address) file_.read_at(address, chunk);
    return skipped_filters == 0;
  }

 private:
  static std::array<hsize_t, 3> corner_of(int frame) { return {static_cast<hsize_t>(frame), 0, 0}; }

  Hdf5Id dataset_;
  InputFile file_;
  bool has_plain_addresses_;
};

class ChunkFrames final : public Frames {
 public:
  ChunkFrames(Description description, std::unique_ptr<Chunks> chunks, ChunkFormat format)
      : Frames(std::move(description)), chunks_(std::move(chunks)), format_(format) {}

  void require(int frame) const override {
    if (chunks_->bytes_of(frame) == 0)
      fail_input("{} was never written, so it would read as zeros", name_of(frame));
  }

  [[nodiscard]] std::vector<Lz4Block> read_packed(int frame,
                                                  std::span<std::byte> chunk) const override {
    const auto size = static_cast<std::uint32_t>(chunk.size());
    std::vector<Lz4Block> blocks;
    if (chunks_->read(frame, chunk)) {
      blocks = list_blocks(chunk, format_, raw_bytes());
    } else if (size == raw_bytes()) {
      blocks = {{0, 0, size, size, Lz4Block::Coding::stored}};
    }
    if (blocks.empty()) fail_damaged(frame);
    return blocks;
  }

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    require(frame);
    std::vector<std::byte> chunk(chunks_->bytes_of(frame));
    const std::size_t size = bytes_of(about.type);
    const std::size_t first =
        static_cast<std::size_t>(first_row) * static_cast<std::size_t>(about.width) * size;
    const std::unique_ptr<std::byte[]> raw(new std::byte[raw_bytes()]);
    std::vector<std::byte> scratch;
    for (const Lz4Block& block : read_packed(frame, chunk)) {
      if (block.to + block.raw_bytes <= first || block.to >= first + pixels.count * size) continue;
      if (!decode_block(block, chunk.data(), size, raw.get(), scratch)) fail_damaged(frame);
    }
    convert_pixels(&raw[first], {about.type, false}, pixels);
  }

 private:
  [[nodiscard]] std::size_t raw_bytes() const { return pixels() * bytes_of(about.type); }

  std::unique_ptr<Chunks> chunks_;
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
      chunks.read(0, first) ? read_chunk_header(first, format) : std::nullopt;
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

  auto chunks = std::make_unique<Chunks>(std::move(dataset), description.files.front());
  description.packing = packing_of(*chunks, description, *format);
  return std::make_shared<ChunkFrames>(std::move(description), std::move(chunks), *format);
}

}  // namespace asterism::io
