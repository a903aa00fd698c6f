#include "io/particles/mtf.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "io/particles/star.hpp"

namespace asterism::io {

double Mtf::at(double frequency) const {
  const auto above =
      std::ranges::upper_bound(rows, frequency, {}, &std::pair<double, double>::first);
  if (above == rows.begin()) return above->second;
  const auto [below, value] = above[-1];
  if (above == rows.end()) return value;
  return std::lerp(value, above->second, (frequency - below) / (above->first - below));
}

Mtf read_mtf(const std::filesystem::path& path) {
  for (StarReader table(path); table.next_table();) {
    const StarReader::Column frequency = table.find({"rlnResolutionInversePixel"});
    const StarReader::Column value = table.find({"rlnMtfValue"});
    Mtf mtf;
    while (frequency && value && table.next_row()) {
      const auto [at, response] =
          mtf.rows.emplace_back(table.number(*frequency), table.number(*value));
      if (at < 0 || at > 2) table.fail_value(*frequency, "cycles per pixel, from 0 to 2");
      if (response < 1e-4 || response > 2) table.fail_value(*value, "a fraction of 1, above 0");
    }
    std::ranges::sort(mtf.rows);
    if (mtf.rows.size() > 1) return mtf;
  }
  fail_input("{} has no table of rlnResolutionInversePixel and rlnMtfValue with two rows or more",
             path.string());
}

}  // namespace asterism::io
