#include "cryo/postprocess/distances.hpp"

#include <algorithm>
#include <cmath>

// The squared distance is a sum over the axes, so its least value follows from one pass along each.
// Within a short reach, a vector loop over all offsets beats the method of the lower envelope.
namespace asterism::cryo {
namespace {

using Squared = std::int16_t;

void lower_to(std::span<Squared> row, const Squared* other, int offset) {
  const auto added = static_cast<Squared>(offset * offset);
#pragma omp simd
  for (std::size_t x = 0; x < row.size(); ++x)
    row[x] = std::min(row[x], static_cast<Squared>(other[x] + added));
}

}  // namespace

void replace_by_distance(const runtime::Engine& engine, const io::Map& map, float source,
                         double reach, const std::function<float(double)>& function) {
  const auto window = static_cast<int>(std::ceil(reach));
  const auto far = static_cast<Squared>(window * window);
  const std::size_t side = map.side();
  const int box = map.box();
  // Row `own` of those that lie `stride` apart.
  const auto lower_across = [&](std::span<Squared> row, const Squared* first, std::size_t stride,
                                std::size_t own) {
    std::ranges::fill(row, far);
    const auto at = static_cast<int>(own);
    for (int other = std::max(at - window + 1, 0); other < std::min(at + window, box); ++other)
      lower_to(row, first + static_cast<std::size_t>(other) * stride, other - at);
  };

  const HostBuffer buffer(map.values().size() * sizeof(Squared));
  const std::span<Squared> in_sections = buffer.as<Squared>();
  engine.parallel_for(side, [&](std::size_t z) {
    std::vector<Squared> in_rows(side * side, far);
    std::vector<Squared> padded(side + 2 * static_cast<std::size_t>(window), far);
    for (std::size_t y = 0; y < side; ++y) {
      std::ranges::transform(map.row(z, y), padded.begin() + window,
                             [&](float value) { return value == source ? Squared{0} : far; });
      for (int offset = 1 - window; offset < window; ++offset)
        lower_to({&in_rows[y * side], side}, padded.data() + window + offset, offset);
    }
    for (std::size_t y = 0; y < side; ++y)
      lower_across(in_sections.subspan((z * side + y) * side, side), in_rows.data(), side, y);
  });

  std::vector<float> table(static_cast<std::size_t>(far) + 1);
  for (double squared = 0; float& value : table) value = function(std::sqrt(squared++));
  engine.parallel_for(side, [&](std::size_t y) {
    std::vector<Squared> row(side);
    for (std::size_t z = 0; z < side; ++z) {
      lower_across(row, &in_sections[y * side], side * side, z);
      std::ranges::transform(row, map.row(z, y).begin(), [&](Squared squared) {
        return table[static_cast<std::size_t>(squared)];
      });
    }
  });
}

}  // namespace asterism::cryo
