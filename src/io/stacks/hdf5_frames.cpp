#include "io/stacks/hdf5_frames.hpp"

#include <climits>
#include <set>

#include "base/fail.hpp"
#include "io/hdf5/hdf5_chunked.hpp"

namespace asterism::io {
namespace {

/// Where the frames lie in an array.
struct FramePlaces {
  std::shared_ptr<const Hdf5Array> array;
  std::uint64_t pixels;
  std::uint64_t channel;
  std::uint64_t channels;
  /// The frame of the array that counts as the first.
  int first;

  [[nodiscard]] ElementRange operator[](int frame) const {
    return {(static_cast<std::uint64_t>(first + frame) * channels + channel) * pixels, pixels};
  }

  [[nodiscard]] std::vector<std::uint8_t> unmapped(int frame) const {
    std::vector<std::uint8_t> marks(pixels);
    array->find_unmapped((*this)[frame].first, marks);
    return marks;
  }
};

class Hdf5Frames final : public Frames {
 public:
  Hdf5Frames(Description description, FramePlaces places, const Hdf5Reading& reading)
      : Frames(std::move(description)),
        places_(std::move(places)),
        may_be_sparse_(reading.content == Content::mask) {
    if (reading.gaps == nullptr) return;
    find_gaps();
    if (gaps_.empty()) return;
    reading.gaps->resize(std::max(reading.gaps->size(), gaps_.size()));
    std::transform(gaps_.begin(), gaps_.end(), reading.gaps->begin(), reading.gaps->begin(),
                   std::bit_or());
  }

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    require(frame);
    if (!places_.array->read(places_[frame].first + pixels_in(first_row), pixels))
      fail_damaged(frame);
  }

  void require(int frame) const override {
    if (may_be_sparse_) return;
    const auto [fault, pattern] = places_.array->presence(places_[frame]);
    if (!fault.empty()) fail_input("{} {}, so it would read as zeros", name_of(frame), fault);
    if (pattern == 0) return;
    const std::lock_guard lock(mutex_);
    if (sound_patterns_.contains(pattern)) return;
    const std::vector<std::uint8_t> unmapped = places_.unmapped(frame);
    for (std::size_t i = 0; i < unmapped.size(); ++i) {
      if (unmapped[i] == 0 || (!gaps_.empty() && gaps_[i] != 0)) continue;
      const auto width = static_cast<std::size_t>(about.width);
      fail_input(
          "{} has no source in its virtual data set for row {}, column {}, so it would read as "
          "zeros there",
          name_of(frame), i / width, i % width);
    }
    sound_patterns_.insert(pattern);
  }

  [[nodiscard]] std::string name_of(int frame) const override {
    if (places_.first == 0) return Frames::name_of(frame);
    return fmt::format("frame {} of {}", places_.first + frame, about.name);
  }

  [[nodiscard]] ChunkReader find_chunk(int frame) const override {
    const auto [holder, first] = places_.array->holder_of(places_[frame]);
    return dynamic_cast<const ChunkedArray&>(*holder).find_packed({first, places_.pixels});
  }

 private:
  // A module that stopped early is there at first, and one that started late is there at the end.
  void find_gaps() {
    for (const int frame : {0, about.count / 2, about.count - 1}) {
      const auto [fault, pattern] = places_.array->presence(places_[frame]);
      if (fault.empty() && pattern == 0) return gaps_.clear();
      if (places_.pixels > most_pixels) return;
      const std::vector<std::uint8_t> unmapped = places_.unmapped(frame);
      if (gaps_.empty()) gaps_ = unmapped;
      std::ranges::transform(gaps_, unmapped, gaps_.begin(), std::bit_and());
    }
    const auto count = static_cast<std::size_t>(std::ranges::count(gaps_, 1));
    if (count == 0 || count == gaps_.size()) gaps_.clear();
  }

  FramePlaces places_;
  bool may_be_sparse_;
  std::vector<std::uint8_t> gaps_;
  mutable std::mutex mutex_;
  mutable std::set<std::uint64_t> sound_patterns_;
};

// The sources of a virtual data set may differ in their type and their compression.
void survey_frames(const FramePlaces& places, Frames::Description& about) {
  Packing packing{SIZE_MAX, 0, {}};
  for (int frame = 0; frame < about.count; ++frame) {
    const auto [holder, first] = places.array->holder_of(places[frame]);
    about.add_frame(holder->about.type, {});
    const auto* chunked = dynamic_cast<const ChunkedArray*>(holder);
    const auto sizes = chunked ? chunked->packed_sizes({first, places.pixels}) : std::nullopt;
    if (!sizes) continue;
    packing.shortest_block = std::min(packing.shortest_block, sizes->block_bytes);
    packing.longest_block = std::max(packing.longest_block, sizes->block_bytes);
    packing.stored_bytes.push_back(sizes->stored_bytes);
  }
  if (std::ssize(packing.stored_bytes) == about.count) about.packing = std::move(packing);
}

}  // namespace

std::shared_ptr<Frames> open_hdf5_frames(const Hdf5File& file, const std::string& path,
                                         const Hdf5Reading& reading) {
  const std::shared_ptr<const Hdf5Array> array = open_hdf5_array(file, path);
  const auto& [name, shape, type, rows_per_chunk, files] = array->about;
  if (shape.size() < 2 || (shape.size() > 3 && reading.content == Content::views))
    fail_input("{} has {} dimensions; expected frames, rows and columns", name, shape.size());
  const auto side = [](std::uint64_t size) {
    return static_cast<int>(std::min<std::uint64_t>(size, INT_MAX));
  };
  const std::uint64_t channels = reading.channel && shape.size() > 2 ? shape.end()[-3] : 1;
  const auto channel = static_cast<std::uint64_t>(reading.channel.value_or(0));
  if (channel >= channels) fail_input("{} has no channel {}", name, channel);
  const FramePlaces places{array, shape.back() * shape.end()[-2], channel, channels,
                           reading.window.value_or(Span()).first};
  int count = side(elements_in({shape.begin(), shape.end() - 2}) / channels);
  if (reading.window) {
    const int most = places.pixels > 0 ? std::min(count - places.first, reading.window->count) : 0;
    for (count = 0; count < most && array->presence(places[count]).fault.empty();) ++count;
    if (count == 0) return nullptr;
  }
  Frames::Description about{
      name, side(shape.back()), side(shape.end()[-2]), count, type, rows_per_chunk, files, {},
      false};
  if (count <= most_frames && places.pixels > 0) survey_frames(places, about);
  return std::make_shared<Hdf5Frames>(std::move(about), places, reading);
}

FrameStorage inspect_storage(const Hdf5File& file, const std::string& path,
                             const Hdf5Reading& reading) {
  const Hdf5Lock lock;
  const Hdf5Id dataset = file.open_dataset(path);
  const Hdf5Id layout(H5Dget_create_plist(dataset));
  const std::vector<hsize_t> shape = sides_of(Hdf5Id(H5Dget_space(dataset)));
  const std::ptrdiff_t scan_axes =
      std::max<std::ptrdiff_t>(std::ssize(shape) - (reading.channel ? 3 : 2), 0);
  const auto frames_in = [&](const auto& sides) {
    return static_cast<int>(std::min<std::uint64_t>(
        elements_in({sides.begin(), sides.begin() + scan_axes}), most_frames));
  };
  FrameStorage storage{frames_in(shape), 0, std::nullopt, scan_axes > 1};
  H5Pget_fill_value(layout, H5T_NATIVE_FLOAT, &storage.fill);
  H5D_alloc_time_t allocation{};
  H5Pget_alloc_time(layout, &allocation);
  if (H5Pget_layout(layout) != H5D_CHUNKED || allocation != H5D_ALLOC_TIME_INCR) return storage;
  const Indices chunk = ChunkGrid({shape.begin(), shape.end()}, layout).sides;
  const int per_chunk = frames_in(chunk);
  const auto line = static_cast<std::size_t>(std::max<std::ptrdiff_t>(scan_axes - 1, 0));
  if (!storage.is_mesh ||
      (std::cmp_equal(per_chunk, chunk[line]) && shape[line] % chunk[line] == 0))
    storage.frames_per_chunk = per_chunk;
  return storage;
}

std::vector<double> read_hdf5_numbers(const Hdf5File& file, const std::string& path) {
  constexpr std::uint64_t most = 1 << 24;
  const std::shared_ptr<const Hdf5Array> array = open_hdf5_array(file, path);
  const std::string& name = array->about.name;
  const std::uint64_t count = elements_in(array->about.shape);
  if (count < 1 || count > most)
    fail_input("{} has {} values; expected 1 to {}", name, count, most);
  auto [fault, pattern] = array->presence({0, count});
  std::vector<std::uint8_t> unmapped(pattern != 0 ? count : 0);
  if (pattern != 0) array->find_unmapped(0, unmapped);
  if (std::ranges::count(unmapped, 1) > 0) fault = "has no source in its virtual data set";
  if (!fault.empty()) fail_input("some or all of {} {}, so it would read as zeros", name, fault);
  std::vector<double> values(count);
  if (!array->read(0, {PixelType::float64, values.data(), values.size()}))
    fail_input("{} is damaged: its compressed data do not unpack", name);
  return values;
}

}  // namespace asterism::io
