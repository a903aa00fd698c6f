#include "io/hdf5/virtual/hdf5_virtual.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

/// What one image of a source gives to a range of the virtual data set.
struct SourcePart {
  const Mapping& mapping;
  /// Among the mapping's elements.
  ElementRange numbers;
  /// From the first to the last of them in the source, with all that lies between.
  ElementRange span;

  /// Calls `body(to, from, count)` with places in the virtual data set and in the span.
  template <class Body>
  void for_each_run(Body body) const {
    for (std::uint64_t number = numbers.first; number < numbers.end();) {
      const ElementRange to = mapping.filled.run_at(number);
      const ElementRange from = mapping.taken.run_at(number);
      const std::uint64_t count = std::min({to.count, from.count, numbers.end() - number});
      body(to.first, from.first - span.first, count);
      number += count;
    }
  }

  [[nodiscard]] bool is_one_run() const {
    return span.count == numbers.count &&
           mapping.filled.run_at(numbers.first).count >= numbers.count;
  }

  /// Empty if the source is there and long enough.
  [[nodiscard]] std::string fault() const {
    if (!mapping.source)
      return fmt::format("is in a virtual data set whose source {} is missing", mapping.file_name);
    const Hdf5Array::Description& source = mapping.source->about;
    if (span.end() <= elements_in(source.shape)) return "";
    return fmt::format("{}: it needs more of {} than its {}", never_written, source.name,
                       fmt::join(source.shape, " x "));
  }
};

class VirtualArray final : public Hdf5Array {
 public:
  VirtualArray(Description description, std::vector<Mapping> mappings)
      : Hdf5Array(std::move(description)), mappings_(std::move(mappings)) {
    for (const Mapping& mapping : mappings_) {
      const Selection& filled = mapping.filled;
      extents_.push_back(
          {filled.run_at(0).first, filled.run_at(filled.size() - 1).first + 1, extents_.size()});
    }
    std::ranges::sort(extents_, {}, &Extent::first);
    for (std::size_t i = 1; i < extents_.size(); ++i)
      extents_[i].reach = std::max(extents_[i].reach, extents_[i - 1].reach);
  }

  [[nodiscard]] bool read(std::uint64_t first, const PixelBuffer& values) const override {
    const std::vector<SourcePart> pieces = pieces_of({first, values.count});
    if (!is_whole(pieces, values.count)) std::ranges::fill(values.bytes(), std::byte{});
    const std::size_t size = bytes_of(values.type);
    std::vector<std::byte> room;
    for (const SourcePart& piece : pieces) {
      if (const std::string fault = piece.fault(); !fault.empty())
        fail_input("a part of {} {}", about.name, fault);
      const Hdf5Array& source = *piece.mapping.source;
      if (piece.is_one_run()) {
        const std::uint64_t to = piece.mapping.filled.run_at(piece.numbers.first).first - first;
        if (!source.read(piece.span.first, values.part(to, piece.span.count))) return false;
        continue;
      }
      room.resize(piece.span.count * size);
      if (!source.read(piece.span.first, {values.type, room.data(), piece.span.count}))
        return false;
      piece.for_each_run([&](std::uint64_t to, std::uint64_t from, std::uint64_t count) {
        std::memcpy(values.part(to - first, count).data, &room[from * size], count * size);
      });
    }
    return true;
  }

  [[nodiscard]] Presence presence(const ElementRange& range) const override {
    const std::vector<SourcePart> pieces = pieces_of(range);
    if (pieces.empty()) return {"has no source in its virtual data set"};
    Presence all{.pattern = 1};
    for (const SourcePart& piece : pieces) {
      if (std::string fault = piece.fault(); !fault.empty()) return {fault};
      const Hdf5Array& source = *piece.mapping.source;
      Presence own = source.presence(piece.span);
      if (own.fault == never_written) own.fault += " to " + source.about.name;
      if (!own.fault.empty() || is_whole(pieces, range.count)) return own;
      const Selection& filled = piece.mapping.filled;
      for (const std::uint64_t fact : {filled.run_at(piece.numbers.first).first - range.first,
                                       filled.run_at(piece.numbers.end() - 1).first - range.first,
                                       piece.numbers.count, own.pattern})
        all.pattern = ((all.pattern ^ all.pattern >> 29U) + fact) * 0x9e3779b97f4a7c15U;
    }
    all.pattern |= 1U;
    return all;
  }

  void find_unmapped(std::uint64_t first, std::span<std::uint8_t> unmapped) const override {
    std::ranges::fill(unmapped, 1);
    for (const SourcePart& piece : pieces_of({first, unmapped.size()})) {
      // A source that is missing or short is a fault, and no gap.
      std::vector<std::uint8_t> inner(piece.span.count);
      if (piece.fault().empty()) piece.mapping.source->find_unmapped(piece.span.first, inner);
      piece.for_each_run([&](std::uint64_t to, std::uint64_t from, std::uint64_t count) {
        std::copy_n(&inner[from], count, &unmapped[to - first]);
      });
    }
  }

  [[nodiscard]] std::pair<const Hdf5Array*, std::uint64_t> holder_of(
      const ElementRange& range) const override {
    const std::vector<SourcePart> pieces = pieces_of(range);
    if (!is_whole(pieces, range.count) || !pieces[0].is_one_run() || !pieces[0].fault().empty())
      return {this, range.first};
    return pieces[0].mapping.source->holder_of(pieces[0].span);
  }

 private:
  /// Where a mapping starts, and the furthest that it or one that starts earlier reaches.
  struct Extent {
    std::uint64_t first;
    std::uint64_t reach;
    std::size_t mapping;
  };

  static bool is_whole(const std::vector<SourcePart>& pieces, std::uint64_t count) {
    return pieces.size() == 1 && pieces[0].numbers.count == count;
  }

  // In the order of the mappings, as a later one overwrites an earlier one.
  [[nodiscard]] std::vector<SourcePart> pieces_of(const ElementRange& range) const {
    std::vector<std::size_t> near;
    for (auto extent = std::ranges::upper_bound(extents_, range.first, {}, &Extent::reach);
         extent != extents_.end() && extent->first < range.end(); ++extent)
      near.push_back(extent->mapping);
    std::ranges::sort(near);
    std::vector<SourcePart> pieces;
    for (const std::size_t i : near) {
      const Mapping& mapping = mappings_[i];
      const std::uint64_t last = mapping.filled.below(range.end());
      for (std::uint64_t number = mapping.filled.below(range.first); number < last;) {
        pieces.push_back(piece_from(mapping, {number, last - number}));
        number = pieces.back().numbers.end();
      }
    }
    return pieces;
  }

  static SourcePart piece_from(const Mapping& mapping, ElementRange numbers) {
    const Selection& taken = mapping.taken;
    const ElementRange run = taken.run_at(numbers.first);
    if (run.count >= numbers.count) return {mapping, numbers, {run.first, numbers.count}};
    const Indices& shape = mapping.source->about.shape;
    if (shape.size() > 2) {
      const std::uint64_t image = shape.back() * shape.end()[-2];
      numbers.count =
          std::min(numbers.count, taken.below((run.first / image + 1) * image) - numbers.first);
    }
    return {mapping, numbers, {run.first, taken.run_at(numbers.end() - 1).first + 1 - run.first}};
  }

  std::vector<Mapping> mappings_;
  std::vector<Extent> extents_;
};

}  // namespace

std::shared_ptr<const Hdf5Array> open_virtual_array(Hdf5Array::Description about,
                                                    const Hdf5Id& layout, int nesting) {
  std::vector<Mapping> mappings = read_mappings(about, layout, nesting);
  std::optional<PixelType> type;
  for (const Mapping& mapping : mappings) {
    if (!mapping.source) continue;
    type = common_type(type.value_or(mapping.source->about.type), mapping.source->about.type);
  }
  about.type = type.value_or(about.type);
  return std::make_shared<VirtualArray>(std::move(about), std::move(mappings));
}

}  // namespace asterism::io
