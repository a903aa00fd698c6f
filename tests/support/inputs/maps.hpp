#pragma once

#include <cstring>
#include <random>

#include "support/inputs/image_files.hpp"

namespace support {

inline void write_cube(const fs::path& path, const Cube& cube, double pixel_size) {
  write_file(path, mrc_bytes(cube.box, cube.box, cube.values,
                             {.pixel_size = static_cast<float>(pixel_size)}));
}

/// The values of an MRC file of floats, of any shape.
inline std::vector<double> read_floats(const fs::path& path) {
  const std::string bytes = read_file(path).substr(1024);
  std::vector<float> values(bytes.size() / sizeof(float));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return {values.begin(), values.end()};
}

/// Adds Gaussian noise of this deviation. Each number gives other noise.
inline Cube with_noise(Cube cube, double deviation, unsigned number = 1) {
  std::mt19937 random(number);
  std::normal_distribution<double> noise(0, deviation);
  for (double& value : cube.values) value = static_cast<float>(value + noise(random));
  return cube;
}

/// The value after a label of a STAR file.
inline double star_value(const fs::path& path, const std::string& label) {
  const std::string text = read_file(path);
  return std::stod(text.substr(text.find('_' + label + ' ') + label.size() + 1));
}

}  // namespace support
