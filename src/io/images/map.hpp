#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/files/output_file.hpp"
#include "base/host_buffer.hpp"
#include "io/images/images.hpp"

namespace asterism::io {

/// A cubic volume, x fastest, with its origin at index box / 2.
class Map {
 public:
  /// All zero.
  Map(int box, double pixel_size)
      : box_(box), pixel_size_(pixel_size), values_(side() * side() * side() * sizeof(float)) {}

  [[nodiscard]] int box() const { return box_; }
  [[nodiscard]] std::size_t side() const { return static_cast<std::size_t>(box_); }
  /// In Å; 0 if not known.
  [[nodiscard]] double pixel_size() const { return pixel_size_; }

  [[nodiscard]] std::span<float> values() const { return values_.as<float>(); }
  [[nodiscard]] std::span<float> section(std::size_t z) const {
    return values().subspan(z * side() * side(), side() * side());
  }
  [[nodiscard]] std::span<float> row(std::size_t z, std::size_t y) const {
    return section(z).subspan(y * side(), side());
  }

  /// As in ImageLayout, for a map that was read.
  std::optional<std::array<float, 3>> origin;

 private:
  int box_;
  double pixel_size_;
  HostBuffer values_;
};

/// A map that is read may also be compressed, as "emd_1234.map.gz" is.
ImageName parse_map_name(std::string_view name);

/// With its axes put into the order x, y, z.
Map read_map(std::string_view name);

Statistics statistics_of(std::span<const float> values);
Statistics pooled(const std::vector<Statistics>& parts);

/// `description` goes into the header.
void write_map(const OutputFile& file, ImageFormat format, const Map& map,
               const std::string& description);

}  // namespace asterism::io
