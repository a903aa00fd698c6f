#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/files/output_file.hpp"
#include "base/host_buffer.hpp"
#include "io/images/images.hpp"

namespace asterism::io {

/// A volume as [z][y][x], with its origin at half of each side, rounded down.
class Map {
 public:
  /// All zero. The sides are along x, y and z.
  Map(const std::array<int, 3>& sides, double pixel_size)
      : sides_(sides),
        pixel_size_(pixel_size),
        values_(side(0) * side(1) * side(2) * sizeof(float)) {}
  Map(int box, double pixel_size) : Map({box, box, box}, pixel_size) {}

  [[nodiscard]] const std::array<int, 3>& sides() const { return sides_; }
  /// Of a cube.
  [[nodiscard]] int box() const { return sides_[0]; }
  [[nodiscard]] std::size_t side(std::size_t axis = 0) const {
    return static_cast<std::size_t>(sides_.at(axis));
  }
  /// In Å; 0 if not known.
  [[nodiscard]] double pixel_size() const { return pixel_size_; }
  void set_pixel_size(double size) { pixel_size_ = size; }

  [[nodiscard]] std::span<float> values() const { return values_.as<float>(); }
  [[nodiscard]] std::span<float> section(std::size_t z) const {
    return values().subspan(z * side(0) * side(1), side(0) * side(1));
  }
  [[nodiscard]] std::span<float> row(std::size_t z, std::size_t y) const {
    return section(z).subspan(y * side(0), side(0));
  }

  /// Voxel by voxel, by a map of the same sides.
  void multiply_by(const Map& mask) const;

  /// As in ImageLayout. An MRC file that is written keeps it.
  std::optional<std::array<float, 3>> origin;

 private:
  std::array<int, 3> sides_;
  double pixel_size_;
  HostBuffer values_;
};

/// A map that is read may also be compressed, as "emd_1234.map.gz" is.
ImageName parse_map_name(std::string_view name);

/// The shape that a map must have.
enum class MapShape { cube, any };

/// With its axes put into the order x, y, z. Refuses another shape before it reads the voxels.
Map read_map(std::string_view name, MapShape shape = MapShape::cube);

/// Refuses infinities and NaN.
void check_finite(const Map& map, std::string_view name);

Statistics statistics_of(std::span<const float> values);
Statistics pooled(const std::vector<Statistics>& parts);

/// `description` goes into the header. Only a cube can be written in Spider's format.
void write_map(const OutputFile& file, ImageFormat format, const Map& map,
               const std::string& description);

}  // namespace asterism::io
