#pragma once

#include "io/hdf5/hdf5_array.hpp"

namespace asterism::io {

/// The division of a data set into chunks, which are numbered in the order of its elements.
struct ChunkGrid {
  /// `layout` is the data set's creation property list.
  ChunkGrid(Indices its_shape, const Hdf5Id& layout);

  [[nodiscard]] std::uint64_t count() const { return elements_in(counts); }
  /// Of the chunk with this number. It may reach beyond the data set.
  [[nodiscard]] Box box_of(std::uint64_t chunk) const;
  /// The chunks that a box of elements reaches, as a box of chunks and by their numbers.
  [[nodiscard]] Box touched_by(const Box& box) const;
  [[nodiscard]] std::vector<std::uint64_t> chunks_in(const Box& box) const;
  /// Of an image, in one chunk.
  [[nodiscard]] int rows() const;
  /// What has to stay decoded while the images are read in turn; 0 if no chunk spans several.
  [[nodiscard]] std::size_t cache_bytes(std::size_t element_bytes) const;

  Indices shape;
  /// Of a chunk, and the chunks along each axis.
  Indices sides;
  Indices counts;
};

/// The index of a data set's chunks as they are stored.
class ChunkIndex {
 public:
  struct Stored {
    /// 0 if it was never written.
    std::size_t bytes;
    /// Fills that many bytes, from any thread. Returns a bit for each filter that was skipped.
    std::function<unsigned(std::span<std::byte>)> read{};
  };

  ChunkIndex(ChunkGrid its_grid, std::shared_ptr<const ReopenedDataset> dataset,
             const std::filesystem::path& file);

  [[nodiscard]] bool is_complete() const { return written_ == grid.count(); }
  [[nodiscard]] bool has_all_of(const ElementRange& range) const;
  /// 0 if it was never written.
  [[nodiscard]] std::size_t bytes_of(std::uint64_t chunk) const;
  /// It takes HDF5's lock, and the reading mostly does not.
  [[nodiscard]] Stored find(std::uint64_t chunk) const;

  const ChunkGrid grid;

 private:
  [[nodiscard]] std::vector<hsize_t> corner_of(std::uint64_t chunk) const;
  [[nodiscard]] Stored by_address(std::uint64_t chunk) const;
  [[nodiscard]] unsigned read_by_library(std::uint64_t chunk, std::span<std::byte> stored) const;
  void check(herr_t status) const;

  std::shared_ptr<const ReopenedDataset> dataset_;
  std::filesystem::path path_;
  Reopened<InputFile> file_;
  std::uint64_t file_bytes_;
  bool has_plain_addresses_;
  /// How many chunks there are, if that is known.
  std::uint64_t written_;
  /// All of them if they are few, so that a series of small files need not open each again.
  std::vector<Stored> found_;
};

}  // namespace asterism::io
