#include "io/stacks/joined_frames.hpp"

#include <algorithm>
#include <climits>

#include "base/fail.hpp"
#include "io/core/reopened.hpp"

namespace asterism::io {
namespace {

struct Member {
  /// In the whole series.
  int start = 0;
  /// For good, if it holds no descriptor. Else it is reopened.
  std::shared_ptr<const Frames> kept;
  std::unique_ptr<Reopened<Frames>> reopened;
};

class JoinedFrames final : public Frames {
 public:
  JoinedFrames(Description description, std::vector<Member> members)
      : Frames(std::move(description)), members_(std::move(members)) {}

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
  [[nodiscard]] std::pair<std::shared_ptr<const Frames>, int> find(int frame) const {
    const auto after = std::ranges::partition_point(
        members_, [&](const Member& one) { return one.start <= frame; });
    const Member& member = *std::prev(after);
    const int number = frame - member.start;
    if (member.kept) return {member.kept, number};
    const std::shared_ptr<const Frames> frames = member.reopened->get();
    if (frames->pixels() != pixels() || frames->about.count <= number ||
        frames->about.origin_of(number).type != about.origin_of(frame).type)
      fail_run("{} changed while it was being read", frames->about.name);
    return {frames, number};
  }

  std::vector<Member> members_;
};

void append(const Frames::Description& next, const Frames::Description& first, Content content,
            Frames::Description& all) {
  if (next.width != all.width || next.height != all.height ||
      (next.type != all.type && content == Content::views)) {
    fail_input("{} has frames of {} x {} (rows x columns) in {}; expected {} x {} in {}, like {}",
               next.name, next.height, next.width, name_of(next.type), all.height, all.width,
               name_of(first.type), first.name);
  }
  for (const Origin& origin : next.origins) {
    if (all.count <= most_frames) all.origins.emplace_back(origin).frames.first += all.count;
  }
  all.count = static_cast<int>(std::min<long long>(1LL * all.count + next.count, INT_MAX));
  all.type = common_type(all.type, next.type);
  all.rows_per_chunk = std::max(all.rows_per_chunk, next.rows_per_chunk);
  all.files.insert(all.files.end(), next.files.begin(), next.files.end());
  if (!next.packing || !all.packing) return all.packing.reset();
  Packing& packing = *all.packing;
  packing.shortest_block = std::min(packing.shortest_block, next.packing->shortest_block);
  packing.longest_block = std::max(packing.longest_block, next.packing->longest_block);
  const std::vector<std::uint32_t>& sizes = next.packing->stored_bytes;
  packing.stored_bytes.insert(packing.stored_bytes.end(), sizes.begin(), sizes.end());
}

}  // namespace

std::shared_ptr<Frames> join_frames(std::string name, std::vector<FramePart> parts,
                                    const Joining& joining) {
  std::vector<Member> members(parts.size());
  std::vector<Frames::Description> found(parts.size());
  const auto open = [&](std::size_t i) {
    const std::shared_ptr<const Frames> frames = parts[i]();
    found[i] = frames->about;
    if (frames->about.holds_files) {
      members[i].reopened = std::make_unique<Reopened<Frames>>(std::move(parts[i]), frames);
    } else {
      members[i].kept = frames;
    }
  };
  if (joining.for_each) {
    joining.for_each(parts.size(), open);
  } else {
    for (std::size_t i = 0; i < parts.size(); ++i) open(i);
  }

  const Frames::Description& first = found.front();
  Frames::Description all{std::move(name),          first.width, first.height, 0, first.type, 1, {},
                          Packing{SIZE_MAX, 0, {}}, false};
  if (!joining.index.empty()) all.files.push_back(joining.index);
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].start = all.count;
    append(found[i], first, joining.content, all);
  }
  return std::make_shared<JoinedFrames>(std::move(all), std::move(members));
}

}  // namespace asterism::io
