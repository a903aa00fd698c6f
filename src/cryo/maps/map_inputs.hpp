#pragma once

#include <initializer_list>

#include "asterism/input.hpp"
#include "io/images/map.hpp"

// Cubic maps as inputs, from files or arrays. The messages name options that every tool on maps
// has.
namespace asterism::cryo {

/// Names each array after its option, and returns the paths of the files.
std::vector<std::filesystem::path> name_maps(
    std::initializer_list<std::pair<Input*, const char*>> maps);

/// A map that has been read, and its name.
struct NamedMap {
  /// Refuses voxels that are no cubes, unless the user has given a pixel size.
  NamedMap(const Input& input, std::optional<double> given_pixel_size);

  /// Refuses another box.
  [[nodiscard]] NamedMap read_partner(const Input& input) const;
  /// In Å; 0 if the header has none, or the 1 that many programs write in its place.
  [[nodiscard]] double stated_pixel_size() const;
  /// Empty unless the headers put the two maps in different places.
  [[nodiscard]] std::string describe_offset_from(const NamedMap& other) const;

  std::string name;
  io::Map map;

 private:
  std::optional<double> given_pixel_size_;
};

/// What the user has said to overrule the headers.
struct HeaderOverrides {
  std::optional<double> pixel_size;
  bool ignore_origin = false;
};

/// Of two maps that are compared; 0 if nothing gives it.
double common_pixel_size(const NamedMap& first, const NamedMap& second,
                         const HeaderOverrides& overrides);

/// Refuses two maps whose headers have other pixel sizes or origins.
void check_same_grid(const NamedMap& first, const NamedMap& second,
                     const HeaderOverrides& overrides);

/// Refuses a mask that is not between 0 and 1, or that lies on another grid than the map.
io::Map read_mask(const Input& input, const NamedMap& masked, double pixel_size,
                  const HeaderOverrides& overrides);

}  // namespace asterism::cryo
