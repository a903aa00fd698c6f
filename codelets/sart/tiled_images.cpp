#include "codelets/sart/tiled_images.hpp"

#include <algorithm>

namespace asterism::sart {

TiledImages::TiledImages(const SliceGeometry& slice_geometry, int edge, int depth)
    : slice_geometry_(slice_geometry), edge_(edge), depth_(depth) {
  const Grid& grid = slice_geometry.grid;
  const auto most = static_cast<std::size_t>(divide_up(grid.columns, edge)) *
                    static_cast<std::size_t>(divide_up(grid.rows, edge) * edge * edge) *
                    sizeof(float);
  values_ = HostBuffer(most * static_cast<std::size_t>(depth));
  masks_ = HostBuffer(most);
  float* values = values_.as<float>().data();
  float* mask = masks_.as<float>().data();
  for (int row = 0; row < grid.rows; row += edge) {
    for (int column = 0; column < grid.columns; column += edge) {
      const int width = std::min(edge, grid.columns - column);
      const int height = std::min(edge, grid.rows - row);
      const auto line = [&](int y) {
        return slice_geometry.mask + static_cast<long long>(row + y) * grid.columns + column;
      };
      std::ptrdiff_t inside = 0;
      for (int y = 0; y < height; ++y) inside += std::count(line(y), line(y) + width, 1);
      if (inside == 0) continue;
      tiles_.push_back({column, row, values, inside < edge * edge ? mask : nullptr});
      values += edge * edge * depth;
      if (inside == edge * edge) continue;
      for (int y = 0; y < height; ++y) std::copy_n(line(y), width, mask + y * edge);
      mask += edge * edge;
    }
  }
  // A band's own sums must stay small beside its tiles.
  constexpr int most_bands = 64;
  bands_ = std::clamp(static_cast<int>(std::ssize(tiles_) * edge * edge / (16LL * grid.rays)), 1,
                      most_bands);
}

std::span<const ImageTile> TiledImages::band(int number) const {
  const auto start = [&](int band) { return tiles_.data() + std::ssize(tiles_) * band / bands_; };
  return {start(number), start(number + 1)};
}

template <class Visit>
void TiledImages::for_each_pixel(int band, Visit visit) const {
  for (const ImageTile& tile : this->band(band)) {
    for (int y = 0; y < edge_; ++y) {
      const long long first = static_cast<long long>(tile.row + y) * slice_geometry_.grid.columns;
      for (int x = 0, i = y * edge_; x < edge_; ++x, ++i) {
        if (tile.mask == nullptr || tile.mask[i] != 0)
          visit(tile.values + i * depth_, first + tile.column + x);
      }
    }
  }
}

void TiledImages::load(int band, const float* images, std::span<const std::uint8_t> slices) const {
  const long long pixels = slice_geometry_.grid.pixels();
  for_each_pixel(band, [&](float* values, long long place) {
    std::fill_n(values, depth_, 0.0F);
    if (images == nullptr) return;
    for (const int slice : slices) *values++ = images[slice * pixels + place];
  });
}

void TiledImages::load_mask(int band) const {
  for_each_pixel(band, [](float* values, long long /*place*/) { *values = 1; });
}

void TiledImages::store(int band, float* images, std::span<const std::uint8_t> slices) const {
  const long long pixels = slice_geometry_.grid.pixels();
  for_each_pixel(band, [&](const float* values, long long place) {
    for (const int slice : slices) images[slice * pixels + place] = *values++;
  });
}

}  // namespace asterism::sart
