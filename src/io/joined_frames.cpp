#include "io/joined_frames.hpp"

#include <algorithm>
#include <climits>
#include <deque>
#include <mutex>

#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t most_open = 16;

struct Member {
  FramePart part;
  /// In the whole series.
  int start = 0;
  std::mutex opening;
  /// For good, if it holds no descriptor.
  std::shared_ptr<const Frames> kept;
  std::weak_ptr<const Frames> open;
};

using Recent = std::deque<std::shared_ptr<const Frames>>;

class JoinedFrames final : public Frames {
 public:
  JoinedFrames(Description description, std::vector<Member> members, Recent recent)
      : Frames(std::move(description)), members_(std::move(members)), recent_(std::move(recent)) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const auto [frames, number] = find(frame);
    frames->read(number, first_row, pixels);
  }

  void require(int frame) const override {
    const auto [frames, number] = find(frame);
    frames->require(number);
  }

  [[nodiscard]] ChunkReader find_chunk(int frame) const override {
    const auto [frames, number] = find(frame);
    return frames->find_chunk(number);
  }

  [[nodiscard]] std::optional<std::string> header_value(int frame,
                                                        std::string_view key) const override {
    const auto [frames, number] = find(frame);
    return frames->header_value(number, key);
  }

  [[nodiscard]] std::string name_of(int frame) const override {
    const auto [frames, number] = find(frame);
    return frames->name_of(number);
  }

 private:
  std::pair<std::shared_ptr<const Frames>, int> find(int frame) const {
    Member& member = std::partition_point(members_.begin(), members_.end(), [&](const Member& one) {
      return one.start <= frame;
    })[-1];
    const int number = member.part.first + frame - member.start;
    const std::lock_guard opening(member.opening);
    if (auto frames = member.open.lock()) return {frames, number};

    const std::shared_ptr<const Frames> frames = member.part.open();
    if (frames->pixels() != pixels() || frames->about.type != about.type ||
        frames->about.count <= number || (about.packing && !frames->about.packing)) {
      fail_run("{} changed while it was being read", frames->about.name);
    }
    member.open = frames;
    const std::lock_guard lock(mutex_);
    recent_.push_back(frames);
    if (recent_.size() > most_open) recent_.pop_front();
    return {frames, number};
  }

  mutable std::vector<Member> members_;
  mutable std::mutex mutex_;
  mutable Recent recent_;
};

void append(const Frames::Description& next, const FramePart& part, const std::string& first_name,
            Frames::Description& all) {
  if (next.width != all.width || next.height != all.height || next.type != all.type) {
    fail_input("{} has frames of {} x {} (rows x columns) in {}; expected {} x {} in {}, like {}",
               next.name, next.height, next.width, name_of(next.type), all.height, all.width,
               name_of(all.type), first_name);
  }
  const int count = part.count.value_or(next.count - part.first);
  if (count > next.count - part.first)
    fail_input("{} has {} frames; expected {}", next.name, next.count, part.first + count);
  all.count = static_cast<int>(std::min<long long>(1LL * all.count + count, INT_MAX));
  all.rows_per_chunk = std::max(all.rows_per_chunk, next.rows_per_chunk);
  all.files.insert(all.files.end(), next.files.begin(), next.files.end());
  all.holds_files = all.holds_files || next.holds_files;
  if (!next.packing || !all.packing) return all.packing.reset();
  Packing& packing = *all.packing;
  packing.shortest_block = std::min(packing.shortest_block, next.packing->shortest_block);
  packing.longest_block = std::max(packing.longest_block, next.packing->longest_block);
  const auto sizes = next.packing->stored_bytes.begin() + part.first;
  packing.stored_bytes.insert(packing.stored_bytes.end(), sizes, sizes + count);
}

}  // namespace

std::shared_ptr<Frames> join_frames(std::string name, std::vector<FramePart> parts,
                                    const ForEach& for_each, const std::filesystem::path& index) {
  std::vector<Member> members(parts.size());
  std::vector<Frames::Description> found(parts.size());
  Recent recent(std::min(parts.size(), most_open));
  const auto open = [&](std::size_t i) {
    const std::shared_ptr<const Frames> frames = parts[i].open();
    found[i] = frames->about;
    members[i].part = std::move(parts[i]);
    members[i].open = frames;
    if (!frames->about.holds_files) members[i].kept = frames;
    if (i < recent.size()) recent[i] = frames;
  };
  if (for_each) {
    for_each(parts.size(), open);
  } else {
    for (std::size_t i = 0; i < parts.size(); ++i) open(i);
  }

  const Frames::Description& first = found.front();
  Frames::Description all{std::move(name),          first.width, first.height, 0, first.type, 1, {},
                          Packing{SIZE_MAX, 0, {}}, false};
  if (!index.empty()) all.files.push_back(index);
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].start = all.count;
    append(found[i], members[i].part, first.name, all);
  }
  return std::make_shared<JoinedFrames>(std::move(all), std::move(members), std::move(recent));
}

}  // namespace asterism::io
