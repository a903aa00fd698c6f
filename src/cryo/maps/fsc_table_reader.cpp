#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "cryo/maps/fsc.hpp"
#include "io/particles/star.hpp"

namespace asterism::cryo {
namespace {

struct FscRow {
  int shell;
  /// Where the row lies among the map's shells.
  double place;
  double fsc;
};

std::vector<FscRow> read_fsc_rows(io::StarReader& table, int box, double pixel_size) {
  const auto index = table.find({"rlnSpectralIndex"});
  const auto fsc = table.find(
      {"rlnGoldStandardFsc", "rlnFourierShellCorrelationCorrected", "rlnFourierShellCorrelation"});
  const auto per_angstrom = pixel_size > 0 ? table.find({"rlnResolution"}) : std::nullopt;
  const auto angstrom = pixel_size > 0 ? table.find({"rlnAngstromResolution"}) : std::nullopt;
  const auto per_pixel = pixel_size > 0 ? std::nullopt : table.find({"rlnResolutionInversePixel"});
  std::vector<FscRow> rows;
  while (index && fsc && table.next_row()) {
    const int shell = table.whole_number(*index);
    double place = shell;
    if (per_angstrom) {
      place = table.number(*per_angstrom) * box * pixel_size;
    } else if (angstrom && shell > 0) {
      place = box * pixel_size / table.number(*angstrom);
    } else if (per_pixel) {
      place = table.number(*per_pixel) * box;
    } else if (shell > box / 2) {
      table.fail_value(*index,
                       fmt::format("a shell of this map, from 0 to {}, or a table and a map "
                                   "that both have a pixel size",
                                   box / 2));
    }
    if (shell < 0 || !std::isfinite(place) || place < 0)
      table.fail("the shell or its resolution is below 0");
    // Tables round their frequencies.
    if (std::abs(place - std::round(place)) < 0.02) place = std::round(place);
    rows.push_back({shell, place, table.number(*fsc)});
  }
  std::ranges::sort(rows, {}, &FscRow::place);
  return rows;
}

// Many programs write 1 Å where they know no pixel size.
bool is_of_this_box_at_one_angstrom(const FscRow& last, int box, double pixel_size) {
  return last.shell == box / 2 && std::abs(last.place - last.shell * pixel_size) < 0.05;
}

double fsc_at(const std::vector<FscRow>& rows, double place) {
  const auto above = std::ranges::lower_bound(rows, place, {}, &FscRow::place);
  if (above == rows.end()) return 0;
  if (above->place == place) return above->fsc;
  if (above == rows.begin() || above[-1].shell + 1 != above->shell) return 0;
  return std::lerp(above[-1].fsc, above->fsc,
                   (place - above[-1].place) / (above->place - above[-1].place));
}

}  // namespace

std::vector<double> read_fsc_table(const std::filesystem::path& path, int box, double pixel_size) {
  for (io::StarReader table(path); table.next_table();) {
    std::vector<FscRow> rows = read_fsc_rows(table, box, pixel_size);
    if (!rows.empty() && is_of_this_box_at_one_angstrom(rows.back(), box, pixel_size)) {
      for (FscRow& row : rows) row.place = row.shell;
      std::ranges::sort(rows, {}, &FscRow::place);
    }
    std::vector<double> curve;
    for (int shell = 0; shell <= box / 2; ++shell) curve.push_back(fsc_at(rows, shell));
    if (std::ranges::max(curve) > 0) return curve;
  }
  fail_input("{} has no table of rlnSpectralIndex and a positive rlnGoldStandardFsc",
             path.string());
}

}  // namespace asterism::cryo
