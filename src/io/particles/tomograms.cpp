#include "io/particles/tomograms.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "base/maths/degrees.hpp"
#include "io/core/file_search.hpp"
#include "io/particles/particle_collector.hpp"
#include "io/particles/star_columns.hpp"

namespace asterism::io {
namespace {

using Tomograms = std::map<std::string, Tomogram, std::less<>>;

constexpr std::size_t most_tilts = 4096;

/// What a tomogram's row says that only the reading of its tilts needs.
struct SeriesFacts {
  std::string stack;
  std::string table;
  std::optional<int> tilts;
  double b_factor_per_dose = 0;
};

void read_matrix(const StarReader& table, const Tomogram& tomogram, Tilt& tilt) {
  Eigen::Matrix<double, 3, 4> matrix;
  for (int row = 0; const char* label : {"rlnTomoProjX", "rlnTomoProjY", "rlnTomoProjZ"}) {
    const std::size_t column = table.require(label, "a tilt's matrix");
    const std::vector<double> values = table.numbers(column);
    if (values.size() != 4) table.fail_value(column, "four numbers such as [1,0,0,0]");
    matrix.row(row++) = Eigen::Map<const Eigen::RowVector4d>(values.data());
  }
  tilt.rotation = matrix.leftCols<3>();
  if (!(tilt.rotation * tilt.rotation.transpose()).isIdentity(0.05) ||
      !(tilt.rotation.determinant() > 0))
    table.fail("rlnTomoProjX, Y and Z are not the rows of a rotation");
  tilt.middle = (tilt.rotation * tomogram.size / 2 + matrix.col(3)).head<2>();
  tilt.image.counts_from_corner = true;
}

void read_angles(const StarReader& table, const Tomogram& tomogram, Tilt& tilt) {
  const auto required = [&](std::string_view label) {
    return table.number(table.require(label, "a tilt's alignment"));
  };
  tilt.rotation =
      rotation_about(Vector3::UnitZ(), required("rlnTomoZRot") * radians_per_degree) *
      rotation_about(Vector3::UnitY(), required("rlnTomoYTilt") * radians_per_degree) *
      rotation_about(Vector3::UnitX(),
                     table.number_or(table.find({"rlnTomoXTilt"}), 0) * radians_per_degree);
  tilt.middle = Eigen::Vector2d(required("rlnTomoXShiftAngst"), required("rlnTomoYShiftAngst")) /
                tomogram.pixel_size;
}

void read_tilts(StarReader& table, const ParticleRequest& request, const SeriesFacts& facts,
                Tomogram& tomogram) {
  const bool has_matrices = table.find({"rlnTomoProjX"}).has_value();
  const DefocusColumns defocus(table);
  const StarReader::Column name = table.find({"rlnMicrographName"});
  const StarReader::Column dose = table.find({"rlnMicrographPreExposure"});
  if (request.ctf) static_cast<void>(table.require("rlnDefocusU", "the CTF"));
  tomogram.tilts.clear();
  tomogram.is_from_warp = has_matrices;
  while (table.next_row()) {
    if (tomogram.tilts.size() == most_tilts)
      table.fail(fmt::format("there are more than {} tilts, which is the limit", most_tilts));
    Tilt& tilt = tomogram.tilts.emplace_back();
    (has_matrices ? read_matrix : read_angles)(table, tomogram, tilt);
    if (!tilt.middle.isApprox((tilt.rotation * tomogram.size / 2).head<2>()))
      tomogram.is_from_warp = false;
    ParticleImage& image = tilt.image;
    image.tilt_number = static_cast<std::uint16_t>(tomogram.tilts.size());
    if (!facts.stack.empty()) {
      tilt.stack = facts.stack;
      image.image = image.tilt_number;
    } else if (name) {
      tilt.stack = read_image_name(table, *name, image);
    }
    if (!request.ctf) continue;
    defocus.read(table, tomogram.optics, image);
    const double exposure = table.number_or(dose, 0);
    if (exposure < 0) table.fail_value(*dose, "electrons per Å², from 0 on");
    tomogram.has_dose = tomogram.has_dose || exposure > 0;
    if (facts.b_factor_per_dose > 0) {
      image.b_factor += static_cast<float>(facts.b_factor_per_dose * exposure);
    } else {
      image.dose = static_cast<float>(exposure);
    }
  }
  // Each particle's depth would hide this from the checks of its images.
  if (!tomogram.tilts.empty() && std::ranges::all_of(tomogram.tilts, [](const Tilt& tilt) {
        return tilt.image.defocus_u > 0 && tilt.image.defocus_u < beyond_any_micrometres;
      })) {
    fail_input(
        "{}: rlnDefocusU is below {} throughout data_{}; expected Å, and this looks like "
        "micrometres",
        table.path().string(), beyond_any_micrometres, table.block());
  }
  tomogram.has_binned_coordinates = tomogram.is_from_warp && !table.has_label("rlnPhaseShift");
  if (facts.tilts && *facts.tilts != std::ssize(tomogram.tilts)) {
    fail_input("{}: data_{} has {} tilts, but its rlnTomoFrameCount is {}", table.path().string(),
               table.block(), tomogram.tilts.size(), *facts.tilts);
  }
}

SeriesFacts read_series_row(const StarReader& table, const ParticleRequest& request,
                            Tomogram& tomogram) {
  const auto text_of = [&](std::string_view label) {
    const StarReader::Column column = table.find({label});
    return std::string(column ? table.text(*column) : "");
  };
  if (table.number_or(table.find({"rlnTomoDeformationGridSizeX"}), 0) != 0)
    unsupported_column("rlnTomoDeformationGridSizeX", "a deformation of each tilt").raise_in(table);
  tomogram.pixel_size =
      table.positive_number(table.require("rlnTomoTiltSeriesPixelSize", "a tilt series"));
  for (int axis = 0; const char* label : {"rlnTomoSizeX", "rlnTomoSizeY", "rlnTomoSizeZ"})
    tomogram.size[axis++] = table.number_or(table.find({label}), 0);
  if (request.ctf) {
    const std::size_t hand = table.require("rlnTomoHand", "the defocus at each depth");
    if (std::abs(table.number(hand)) != 1) table.fail_value(hand, "1 or -1");
    tomogram.defocus_slope =
        table.number(hand) * table.number_or(table.find({"rlnTomoDefocusSlope"}), 1);
    const OpticsColumns optics(table, true);
    optics.read(table, tomogram.optics);
    tomogram.has_optics =
        optics.has_voltage() && optics.has_cs() && optics.has_amplitude_contrast();
  }
  const StarReader::Column count = table.find({"rlnTomoFrameCount"});
  return {text_of("rlnTomoTiltSeriesName"), text_of("rlnTomoTiltSeriesStarFile"),
          count ? std::optional(table.whole_number(*count)) : std::nullopt,
          table.number_or(table.find({"rlnCtfBfactorPerElectronDose"}), 0)};
}

// RELION names the block after the series, but a series may have been renamed since.
void read_own_file(const std::filesystem::path& path, const std::string& name,
                   const ParticleRequest& request, const SeriesFacts& facts, Tomogram& tomogram) {
  for (StarReader table(path, request.ignored_columns); table.next_table();) {
    if (table.block() == name || (tomogram.tilts.empty() && table.find({"rlnTomoYTilt"})))
      read_tilts(table, request, facts, tomogram);
  }
}

}  // namespace

Tomograms read_tomograms(const std::filesystem::path& path, const ParticleRequest& request,
                         std::vector<std::filesystem::path>& side_files) {
  side_files.push_back(path);
  StarReader table(path, request.ignored_columns);
  StarReader::Column name;
  while (!name && table.next_table()) name = table.find({"rlnTomoName"});
  if (!name) fail_input("{} has no table with an rlnTomoName column", path.string());

  Tomograms tomograms;
  std::map<std::string, SeriesFacts> facts;
  while (table.next_row()) {
    const auto [entry, is_new] = tomograms.try_emplace(std::string(table.text(*name)));
    if (!is_new) table.fail(fmt::format("the tomogram {} appears twice", entry->first));
    facts[entry->first] = read_series_row(table, request, entry->second);
  }
  while (table.next_table()) {
    if (const auto entry = tomograms.find(table.block()); entry != tomograms.end())
      read_tilts(table, request, facts[entry->first], entry->second);
  }
  const FileSearch search(path, request.data_folder);
  for (auto& [its_name, tomogram] : tomograms) {
    const SeriesFacts& own = facts[its_name];
    if (!tomogram.tilts.empty() || own.table.empty()) continue;
    const auto found = search.find(own.table);
    if (!found) fail_input("{}: cannot find the table of tilts {}", path.string(), own.table);
    read_own_file(side_files.emplace_back(found->path), its_name, request, own, tomogram);
  }
  return tomograms;
}

}  // namespace asterism::io
