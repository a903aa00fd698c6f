// Particles that have an image in each tilt of a series.

#include "base/files/checksum.hpp"
#include "io/core/file_search.hpp"
#include "io/particles/particle_collector.hpp"
#include "io/particles/star_columns.hpp"
#include "io/particles/tomograms.hpp"

namespace asterism::io {
namespace {

using Column = StarReader::Column;
using ThreeColumns = std::array<Column, 3>;

ThreeColumns find_three(const StarReader& table, std::string_view form,
                        const std::array<const char*, 3>& parts = {"X", "Y", "Z"}) {
  ThreeColumns columns;
  for (std::size_t i = 0; i < 3; ++i)
    columns[i] = table.find({fmt::format(fmt::runtime(form), parts[i])});
  return columns;
}

bool has_all(const ThreeColumns& columns) { return columns[0] && columns[1] && columns[2]; }

// What describes extracted images says nothing of those that are cut from the series.
ParticleRequest for_optics(ParticleRequest request) {
  if (request.cut_box) {
    request.ignored_columns.insert(request.ignored_columns.end(),
                                   {"rlnImageDimensionality", "rlnCtfDataAreCtfPremultiplied"});
  }
  return request;
}

class TomoTable {
 public:
  TomoTable(StarReader& table, const std::filesystem::path& tomograms,
            const ParticleRequest& request)
      : table_(table), request_(request), collector_(table.path(), request) {
    ParticleSet& set = collector_.set();
    set.source = MetadataFormat::relion;
    set.labels = {"rlnAngleRot, rlnAngleTilt and rlnAnglePsi", "rlnDefocusU", "rlnRandomSubset",
                  "rlnCtfBfactor"};
    set.grouping = Grouping::tilt_series;
    set.tilt_images = request.cut_box ? TiltImages::in_series : TiltImages::in_stacks;
    if (!request.cut_box && (!image_ || !visible_)) {
      throw Finding(
          fmt::format("{} has no {}, which 2-D stacks of tilts need", table.path().string(),
                      image_ ? "rlnTomoVisibleFrames" : "rlnImageName"),
          Finding::Cause::no_tilt_stacks);
    }
    if (!has_all(centred_) && !has_all(uncentred_)) {
      fail_input("{} has neither rlnCenteredCoordinateXAngst nor rlnCoordinateX, each with Y and Z",
                 table.path().string());
    }
    for (const ThreeColumns& columns : {angles_, frame_angles_}) {
      if (!has_all(columns) && columns != ThreeColumns())
        fail_input("{} has only some of the angles Rot, Tilt and Psi", table.path().string());
    }
    tomograms_ = read_tomograms(tomograms, request, set.side_files);
    optics_ = read_optics_table(table.path(), for_optics(request));
    if (!request.cut_box) set.first_group = optics_.first;
  }

  ParticleSet read() {
    while (table_.next_row()) read_row();
    ParticleSet& set = collector_.set();
    if (has_binned_coordinates_) {
      set.notes.emplace_back(
          "this is an older export of Warp, whose coordinates count the pixels of the particles' "
          "images");
    }
    if (request_.ctf && 10 * outside_ > set.particles.size()) {
      set.warnings.push_back(
          fmt::format("{} of the {} particles lie outside their tomogram; if the coordinates have "
                      "another unit, "
                      "the defocus at each depth is wrong",
                      outside_, set.particles.size()));
    }
    if (lacks_dose_) {
      set.warnings.emplace_back(
          "there is no rlnMicrographPreExposure above 0, so the tilts are not weighted by dose");
    }
    check_poses(set);
    return collector_.finish();
  }

 private:
  // The checks of single particles see only the poses of the tilts, which always vary.
  void check_poses(ParticleSet& set) const {
    if (std::ssize(set.particles) < fewest_for_a_pattern || largest_angle_ >= beyond_any_radians)
      return;
    if (largest_angle_ > 0) {
      fail_input("{}: {} look like radians, and degrees are expected", set.path.string(),
                 set.labels.angles);
    }
    set.warnings.emplace_back(
        "no particle has an angle, as after picking, so the map is their mean without alignment");
  }

  Matrix3 read_rotation(const ThreeColumns& columns) {
    const Vector3 angles = vector_from(columns);
    if (std::any_of(angles.begin(), angles.end(), is_placeholder))
      table_.fail("999 and -999 stand for an angle that was never set");
    largest_angle_ = std::max(largest_angle_, angles.cwiseAbs().maxCoeff());
    return euler_matrix(angles);
  }

  [[nodiscard]] Vector3 vector_from(const ThreeColumns& columns) const {
    return {table_.number_or(columns[0], 0), table_.number_or(columns[1], 0),
            table_.number_or(columns[2], 0)};
  }

  [[nodiscard]] const Tomogram& find_tomogram() const {
    const auto found = tomograms_.find(table_.text(name_));
    if (found == tomograms_.end() || found->second.tilts.empty())
      table_.fail_value(name_, "a tomogram whose tilts the table of tomograms gives");
    const Tomogram& tomogram = found->second;
    if (request_.cut_box && (tomogram.is_from_warp || tomogram.tilts[0].stack.empty())) {
      Finding(fmt::format("the tables do not say where the particles lie in the images of {}",
                          found->first),
              Finding::Cause::no_series)
          .raise_in(table_);
    }
    const bool needs_size = !has_all(centred_) || tomogram.tilts[0].image.counts_from_corner;
    if (needs_size && !(tomogram.size.minCoeff() > 0))
      table_.fail(fmt::format("the tomogram {} has no rlnTomoSizeX, Y and Z", found->first));
    return tomogram;
  }

  [[nodiscard]] OpticsGroup optics_for(const Tomogram& tomogram) const {
    OpticsGroup optics =
        group_ ? optics_.of_row(table_, *group_) : optics_.first.value_or(OpticsGroup());
    optics.has_dose = true;
    if (tomogram.has_optics) {
      optics.kilovolts = tomogram.optics.kilovolts;
      optics.cs_millimetres = tomogram.optics.cs_millimetres;
      optics.amplitude_contrast = tomogram.optics.amplitude_contrast;
    }
    if (request_.cut_box) {
      optics.pixel_size = tomogram.pixel_size;
      optics.box = *request_.cut_box;
      optics.inverted = true;
    } else if (optics.pixel_size == 0) {
      table_.fail("the optics give no rlnImagePixelSize, which stacks of tilts need");
    }
    return optics;
  }

  /// From the middle of the tomogram, in its pixels.
  Vector3 coordinates_in(const Tomogram& tomogram, const OpticsGroup& optics) {
    if (has_all(centred_)) return vector_from(centred_) / tomogram.pixel_size;
    has_binned_coordinates_ = has_binned_coordinates_ || tomogram.has_binned_coordinates;
    const double binning =
        tomogram.has_binned_coordinates ? optics.pixel_size / tomogram.pixel_size : 1;
    return binning * vector_from(uncentred_) - tomogram.size / 2;
  }

  [[nodiscard]] std::vector<double> visibility(const Tomogram& tomogram) const {
    // A box of another size has other tilts in view, which the cutting finds for itself.
    std::vector<double> visible =
        request_.cut_box ? std::vector(tomogram.tilts.size(), 1.0) : table_.numbers(*visible_);
    if (visible.size() != tomogram.tilts.size()) {
      table_.fail_value(*visible_,
                        fmt::format("a 0 or 1 for each of the {} tilts", tomogram.tilts.size()));
    }
    return visible;
  }

  void read_row() {
    std::optional<ParticleRecord> record = selection_.count_row(table_, collector_);
    if (!record) return;
    const Tomogram& tomogram = find_tomogram();
    const OpticsGroup optics = optics_for(tomogram);
    const Matrix3 frame = read_rotation(frame_angles_);
    const Matrix3 pose = frame * read_rotation(angles_);
    if (!origin_[0] && !vector_from(origin_in_pixels_).isZero()) {
      unsupported_column("rlnOriginX,rlnOriginY,rlnOriginZ", "shifts in pixels of an unknown size")
          .raise_in(table_);
    }
    const Vector3 origin = frame * vector_from(origin_);
    const Vector3 coordinates = coordinates_in(tomogram, optics);
    const Vector3 place = coordinates - origin / tomogram.pixel_size;
    if (tomogram.size.minCoeff() > 0 && (place.array().abs() > 0.6 * tomogram.size.array()).any())
      ++outside_;
    lacks_dose_ = lacks_dose_ || (request_.ctf && !tomogram.has_dose);
    record->tilts = static_cast<std::uint16_t>(tomogram.tilts.size());
    if (request_.halves) {
      record->group =
          checksum(std::as_bytes(std::span(coordinates.data(), 3)), checksum(table_.text(name_)));
    }

    const std::vector<double> visible = visibility(tomogram);
    const float weight = selection_.weight(table_);
    for (std::uint32_t count = 0; const Tilt& tilt : tomogram.tilts) {
      ParticleImage image = tilt.image;
      if (visible[image.tilt_number - 1U] == 0) continue;
      image.set_angles(euler_angles(tilt.rotation * pose));
      const Vector3 seen = tilt.rotation * place;
      const auto depth =
          static_cast<float>(tomogram.defocus_slope * tomogram.pixel_size * seen.z());
      image.defocus_u += depth;
      image.defocus_v += depth;
      image.weight = weight;
      Eigen::Vector2d shift = seen.head<2>() + tilt.middle;
      if (!request_.cut_box) {
        shift = (tilt.rotation * origin).head<2>() / optics.pixel_size;
        image.image = count + 1;
      }
      image.shift_x = static_cast<float>(shift.x());
      image.shift_y = static_cast<float>(shift.y());
      const std::string_view stack = request_.cut_box ? tilt.stack : table_.text(*image_);
      if (const auto problem =
              collector_.add(count++ == 0 ? record : std::nullopt, image, stack, optics))
        problem->raise_in(table_);
    }
  }

  StarReader& table_;
  const ParticleRequest& request_;
  ParticleCollector collector_;
  SelectionColumns selection_{table_, request_};
  std::map<std::string, Tomogram, std::less<>> tomograms_;
  OpticsTable optics_;
  bool has_binned_coordinates_ = false;
  bool lacks_dose_ = false;
  std::size_t outside_ = 0;
  double largest_angle_ = 0;

  std::size_t name_ = table_.require("rlnTomoName", "a tilt series");
  Column group_ = table_.find({"rlnOpticsGroup"});
  Column image_ = table_.find({"rlnImageName"});
  Column visible_ = table_.find({"rlnTomoVisibleFrames"});
  ThreeColumns centred_ = find_three(table_, "rlnCenteredCoordinate{}Angst");
  ThreeColumns uncentred_ = find_three(table_, "rlnCoordinate{}");
  ThreeColumns origin_ = find_three(table_, "rlnOrigin{}Angst");
  ThreeColumns origin_in_pixels_ = find_three(table_, "rlnOrigin{}");
  ThreeColumns angles_ = find_three(table_, "rlnAngle{}", {"Rot", "Tilt", "Psi"});
  ThreeColumns frame_angles_ = find_three(table_, "rlnTomoSubtomogram{}", {"Rot", "Tilt", "Psi"});
};

}  // namespace

std::optional<TomoFiles> find_tomo_files(const std::filesystem::path& path,
                                         const ParticleRequest& request) {
  StarReader table(path, request.ignored_columns);
  if (!table.next_table() || !table.find({"rlnTomoParticlesFile", "rlnTomoTomogramsFile"}) ||
      !table.next_row())
    return request.tomograms.empty() ? std::nullopt
                                     : std::optional(TomoFiles{path, request.tomograms});

  if (!request.takes_tilt_series) fail_tilt_series(path);
  if (const Column motion = table.find({"rlnTomoTrajectoriesFile"});
      motion && !table.text(*motion).empty())
    unsupported_column("rlnTomoTrajectoriesFile", "a motion of each particle").raise_in(table);
  const FileSearch search(path, request.data_folder);
  const auto named = [&](std::string_view label) {
    const std::string_view name = table.text(table.require(label, "an optimisation set"));
    const auto found = name.empty() ? std::nullopt : search.find(name);
    if (!found) table.fail(fmt::format("cannot find the {} '{}'", label, name));
    return found->path;
  };
  return TomoFiles{named("rlnTomoParticlesFile"),
                   request.tomograms.empty() ? named("rlnTomoTomogramsFile") : request.tomograms};
}

ParticleSet read_tomo_particles(const TomoFiles& files, const ParticleRequest& request) {
  StarReader table(files.particles, request.ignored_columns);
  bool found = false;
  while (!found && table.next_table()) found = table.find({"rlnTomoName"}).has_value();
  if (!found) fail_input("{} has no table with an rlnTomoName column", files.particles.string());
  ParticleSet set = TomoTable(table, files.tomograms, request).read();
  while (table.next_table()) {
    if (!table.find({"rlnTomoName"}) || !table.next_row()) continue;
    fail_input(
        "{} has a second table of particles at line {}; join such files with "
        "relion_star_handler --combine, not with cat",
        table.path().string(), table.line());
  }
  return set;
}

}  // namespace asterism::io
