#include "support/inputs/distortion_files.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <filesystem>
#include <numeric>

namespace support {
namespace {

std::string in_fortran_columns(const std::vector<double>& values) {
  std::string text;
  for (std::size_t i = 0; const double value : values)
    text += fmt::format("{:14.7E}{}", value, ++i % 5 == 0 || i == values.size() ? "\n" : "");
  return text;
}

}  // namespace

std::string format_linear_spline(int rows, int columns, double shift, double slope) {
  const auto knots = [](double side) {
    return std::vector<double>{0, 0, 0, 0, 0.4 * side, side, side, side, side};
  };
  std::string text = "SPATIAL DISTORTION SPLINE INTERPOLATION COEFFICIENTS\n\n  VALID REGION\n" +
                     in_fortran_columns({0, 0, 1.0 * columns, 1.0 * rows}) +
                     "\n  GRID SPACING, X-PIXEL SIZE, Y-PIXEL SIZE\n" +
                     in_fortran_columns({2500, 40, 50});
  for (const char axis : {'X', 'Y'}) {
    // A straight line's coefficients are its values at the means of three knots.
    const std::vector<double> along = knots(axis == 'X' ? columns : rows);
    std::vector<double> coefficients;
    for (std::size_t i = 0; i < 25; ++i) {
      const std::size_t k = axis == 'X' ? i / 5 : i % 5;
      coefficients.push_back(shift + slope * (along[k + 1] + along[k + 2] + along[k + 3]) / 3);
    }
    text += fmt::format("\n  {}-DISTORTION\n     9     9\n", axis) +
            in_fortran_columns(knots(columns)) + in_fortran_columns(knots(rows)) +
            in_fortran_columns(coefficients);
  }
  return text;
}

void save_detector(const std::string& path, const DetectorItems& items, const std::string& entry) {
  const hid_t file = std::filesystem::exists(path)
                         ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                         : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  const hid_t group =
      H5Gcreate2(file, (entry + "/pyFAI/Detector").c_str(), links, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t scalar = H5Screate(H5S_SCALAR);
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, 10);
  const hid_t kind = H5Acreate2(group, "NX_class", text, scalar, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(kind, text, "NXdetector");
  // Later entries get later times.
  const hid_t time = H5Dcreate2(file, (entry + "/start_time").c_str(), text, scalar, links,
                                H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(time, text, H5S_ALL, H5S_ALL, H5P_DEFAULT,
           fmt::format("{:.4}-01-01", entry.substr(6)).c_str());
  for (const auto& [name, item] : items) {
    const std::vector<hsize_t> sides(item.sides.begin(), item.sides.end());
    const hid_t space = H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr);
    const hid_t dataset =
        H5Dcreate2(group, name.c_str(), H5T_IEEE_F64LE, space, links, H5P_DEFAULT, H5P_DEFAULT);
    if (!item.values.empty()) {
      std::vector<double> values(
          std::accumulate(sides.begin(), sides.end(), hsize_t{1}, std::multiplies()));
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = item.values[i % item.values.size()];
      H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    }
    for (const hid_t id : {dataset, space}) H5Idec_ref(id);
  }
  for (const hid_t id : {time, kind, text, scalar, group, links, file}) H5Idec_ref(id);
}

DetectorItem even_corners(std::size_t rows, std::size_t columns, std::array<double, 2> pixel) {
  DetectorItem corners{{rows, columns, 4, 3}, {}};
  for (std::size_t i = 0; i < rows * columns * 4; ++i) {
    const std::size_t row = i / 4 / columns + (i + 1) % 4 / 2;
    const std::size_t column = i / 4 % columns + i % 4 / 2;
    corners.values.insert(corners.values.end(), {0, pixel[0] * static_cast<double>(row),
                                                 pixel[1] * static_cast<double>(column)});
  }
  return corners;
}

}  // namespace support
