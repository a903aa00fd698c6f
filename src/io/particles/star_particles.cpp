#include <map>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "io/core/file_search.hpp"
#include "io/particles/particle_collector.hpp"
#include "io/particles/star_columns.hpp"

namespace asterism::io {
namespace {

using Column = StarReader::Column;

// As in two files that were joined with cat. Xmipp's programs take the first of several blocks.
void check_later_tables(StarReader& table, const std::optional<std::string>& block,
                        bool takes_first, ParticleSet& set) {
  const std::string first = table.block();
  while (table.next_table()) {
    if (!image_column(table) || (block && table.block() != first) || !table.next_row()) continue;
    const bool is_namesake = table.block() == first;
    const std::string problem = fmt::format(
        "{} has a second table of particles at line {}; {}", table.path().string(), table.line(),
        is_namesake
            ? "join such files with relion_star_handler --combine, not with cat"
            : fmt::format("name the one to use, as in {}@{}", first, table.path().string()));
    if (is_namesake || !takes_first) throw InputError(problem);
    return set.warnings.push_back(problem + ". Like Xmipp, this run takes the first");
  }
}

// Reads the rows of one table of particles, from RELION or from Xmipp.
class ParticleTable {
 public:
  ParticleTable(StarReader& table, const ParticleRequest& request)
      : table_(table),
        request_(request),
        collector_(table.path(), request),
        is_xmipp_(is_from_xmipp(table)),
        optics_columns_(table, request.ctf),
        defocus_columns_(table) {
    // A table without groups is not searched to its end for optics.
    optics_ = read_optics_table(table.path(), request, group_ ? SIZE_MAX : table.line());
    require(group_ || optics_.groups.size() < 2, "rlnOpticsGroup", "rlnOpticsGroup",
            "the choice among its optics groups");
    optics_.note(optics_columns_);
    describe_table();
    check_geometry_columns();
    if (request.ctf) check_ctf_columns();
  }

  ParticleSet read() {
    while (table_.next_row()) read_row();
    return collector_.finish();
  }

 private:
  struct CtfFile {
    OpticsGroup optics;
    ParticleImage particle;
  };

  void require(bool present, std::string_view relion, std::string_view xmipp,
               std::string_view purpose) const {
    if (present) return;
    fail_input("{} has no {} column, which {} needs", table_.path().string(),
               is_xmipp_ ? xmipp : relion, purpose);
  }

  void require(bool present, std::string_view relion, std::string_view xmipp,
               Finding::Cause cause) const {
    if (present) return;
    throw Finding(
        fmt::format("{} has no {} column", table_.path().string(), is_xmipp_ ? xmipp : relion),
        cause);
  }

  void warn(std::string_view text) { collector_.set().warnings.emplace_back(text); }

  void describe_table() {
    ParticleSet& set = collector_.set();
    set.first_group = optics_.first;
    set.source = is_xmipp_ ? MetadataFormat::xmipp : MetadataFormat::relion;
    set.labels = is_xmipp_
                     ? ColumnLabels{"angleRot, angleTilt and anglePsi", "ctfDefocusU"}
                     : ColumnLabels{"rlnAngleRot, rlnAngleTilt and rlnAnglePsi", "rlnDefocusU"};
    set.labels.half = "rlnRandomSubset";
    set.labels.b_factor = "rlnCtfBfactor";
    if (tube_) {
      set.grouping = Grouping::filament;
    } else if (tilt_series_) {
      const bool is_plain = tilt_series_ == table_.find({"rlnGroupName"}) &&
                            !table_.find({"rlnCtfBfactor", "rlnCtfScalefactor"});
      set.grouping = is_plain ? Grouping::named : Grouping::tilt_series;
    }
  }

  void check_geometry_columns() {
    require(rot_.has_value(), "rlnAngleRot", "angleRot", "a pose");
    require(tilt_.has_value(), "rlnAngleTilt", "angleTilt", "a pose");
    require(psi_.has_value(), "rlnAnglePsi", "anglePsi", "a pose");
    for (const auto& [x, y] : {std::pair("rlnOriginXAngst", "rlnOriginYAngst"),
                               {"rlnOriginX", "rlnOriginY"},
                               {"shiftX", "shiftY"}}) {
      require(!table_.find({x}) || table_.has_label(y), y, y, x);
      require(!table_.find({y}) || table_.has_label(x), x, x, y);
    }
    const auto refuse = [&](std::string_view label, std::string_view meaning) {
      if (table_.find({label})) {
        const Finding found = unsupported_column(label, meaning);
        throw Finding(fmt::format("{}: {}", table_.path().string(), found.what()), found.cause,
                      found.details);
      }
    };
    refuse("transformMatrix", "poses as matrices");
    refuse("rlnCtfImage", "the CTFs of subtomograms");
    if (!optics_.groups.empty() && shift_x_ && !shift_x_angstrom_) {
      warn("the file has optics groups but shifts in pixels; they are applied, which RELION omits");
    }
  }

  void check_ctf_columns() {
    require(defocus_columns_.has_defocus() || ctf_file_, "rlnDefocusU", "ctfDefocusU or ctfModel",
            "the CTF");
    if (!defocus_columns_.has_defocus()) return;
    if (is_xmipp_) {
      if (!optics_.has_voltage) warn("there is no ctfVoltage column; like Xmipp, assuming 100 kV");
      return;
    }
    require(optics_.has_voltage, "rlnVoltage", "", Finding::Cause::ctf_column);
    require(optics_.has_cs, "rlnSphericalAberration", "", Finding::Cause::ctf_column);
    if (!optics_.has_amplitude_contrast)
      warn("there is no rlnAmplitudeContrast column; assuming 0");
  }

  [[nodiscard]] OpticsGroup default_optics() const {
    return {.kilovolts = is_xmipp_ ? 100.0 : 0.0};
  }

  [[nodiscard]] OpticsGroup group_optics() const {
    if (!group_ || optics_.groups.empty()) return optics_.first.value_or(default_optics());
    return optics_.of_row(table_, *group_);
  }

  const CtfFile& ctf_file() {
    const auto [entry, is_new] = ctf_files_.try_emplace(std::string(table_.text(*ctf_file_)));
    if (!is_new) return entry->second;
    const auto found = FileSearch(table_.path(), request_.data_folder).find(entry->first);
    if (!found) table_.fail(fmt::format("cannot find the CTF file {}", entry->first));
    collector_.set().side_files.push_back(found->path);

    StarReader file(found->path, request_.ignored_columns);
    if (!file.next_table() || !file.next_row() || !DefocusColumns(file).has_defocus()) {
      fail_input("{} has no ctfDefocusU", found->path.string());
    }
    auto& [optics, particle] = entry->second;
    optics = default_optics();
    OpticsColumns(file, true).read(file, optics);
    DefocusColumns(file).read(file, optics, particle);
    return entry->second;
  }

  /// These columns may be the detector's or the micrograph's, and Xmipp writes 1 where it has none.
  [[nodiscard]] double likely_pixel_size() {
    const double size = request_.pixel_size_is_certain ? 0 : table_.number_or(likely_size_, 0);
    if (size <= 0 || (is_xmipp_ && size == 1)) return request_.pixel_size.value_or(0);
    if (collector_.set().images.empty()) {
      collector_.set().notes = {fmt::format("taking the pixel size of {:.6g} Å from {}", size,
                                            table_.labels()[*likely_size_])};
    }
    return size;
  }

  /// Tubes are numbered within a micrograph, for which its stack stands where it has no name.
  [[nodiscard]] std::uint32_t group_of(std::string_view stack) const {
    if (!tube_) return tilt_series_ ? checksum(table_.text(*tilt_series_)) : 0;
    return checksum(fmt::format("{} {}", micrograph_ ? table_.text(*micrograph_) : stack,
                                table_.whole_number(*tube_)));
  }

  [[nodiscard]] float shift_from(Column angstrom, Column pixels, const OpticsGroup& optics) const {
    if (!angstrom) return static_cast<float>(table_.number_or(pixels, 0));
    if (optics.pixel_size == 0) {
      Finding("the shifts are in Å, but the file gives no pixel size",
              Finding::Cause::no_pixel_size)
          .raise_in(table_);
    }
    return static_cast<float>(table_.number(*angstrom) / optics.pixel_size);
  }

  void read_row() {
    std::optional<ParticleRecord> record = selection_.count_row(table_, collector_);
    if (!record) return;
    if (table_.number_or(scale_, 1) != 1) {
      unsupported_column("scale", "a resampling of each image").raise_in(table_);
    }

    OpticsGroup optics = group_optics();
    ParticleImage particle;
    if (request_.ctf && !defocus_columns_.has_defocus()) {
      optics = ctf_file().optics;
      particle = ctf_file().particle;
    }
    optics_columns_.read(table_, optics);
    if (optics.pixel_size == 0) optics.pixel_size = likely_pixel_size();
    if (request_.ctf && defocus_columns_.has_defocus())
      defocus_columns_.read(table_, optics, particle);
    if (bool& omits = collector_.set().omits_ctf; !request_.ctf && !omits)
      omits = defocus_columns_.has_defocus() ? !defocus_columns_.are_zero(table_)
                                             : ctf_file_.has_value();

    particle.rot = table_.number(*rot_);
    particle.tilt = table_.number(*tilt_);
    particle.psi = table_.number(*psi_);
    particle.shift_x = shift_from(shift_x_angstrom_, shift_x_, optics);
    particle.shift_y = shift_from(shift_y_angstrom_, shift_y_, optics);
    particle.flip = table_.number_or(flip_, 0) != 0;
    particle.weight = selection_.weight(table_);
    const std::string_view stack = image_ ? read_image_name(table_, *image_, particle) : "";
    if (request_.halves) record->group = group_of(stack);
    if (const auto problem = collector_.add(record, particle, stack, optics))
      problem->raise_in(table_);
  }

  StarReader& table_;
  const ParticleRequest& request_;
  ParticleCollector collector_;
  bool is_xmipp_;
  OpticsColumns optics_columns_;
  DefocusColumns defocus_columns_;
  OpticsTable optics_;
  std::map<std::string, CtfFile> ctf_files_;

  SelectionColumns selection_{table_, request_};
  Column image_ = image_column(table_);
  Column group_ = table_.find({"rlnOpticsGroup"});
  Column rot_ = table_.find({"rlnAngleRot", "angleRot", "rot"});
  Column tilt_ = table_.find({"rlnAngleTilt", "angleTilt", "tilt"});
  Column psi_ = table_.find({"rlnAnglePsi", "anglePsi", "psi"});
  Column shift_x_ = table_.find({"rlnOriginX", "shiftX", "Xoff"});
  Column shift_y_ = table_.find({"rlnOriginY", "shiftY", "Yoff"});
  Column shift_x_angstrom_ = table_.find({"rlnOriginXAngst"});
  Column shift_y_angstrom_ = table_.find({"rlnOriginYAngst"});
  Column flip_ = table_.find({"flip"});
  Column scale_ = table_.find({"scale"});
  Column ctf_file_ = table_.find({"ctfModel"});
  Column likely_size_ = table_.find({"rlnDetectorPixelSize", "samplingRate", "ctfSamplingRate"});
  Column tube_ = table_.find({"rlnHelicalTubeID"});
  Column micrograph_ = table_.find({"rlnMicrographName"});
  Column tilt_series_ = table_.find({"rlnTomoParticleName", "rlnGroupName"});
};

}  // namespace

ParticleSet read_star_particles(const std::filesystem::path& path,
                                const std::optional<std::string>& block,
                                const ParticleRequest& request) {
  StarReader table(path, request.ignored_columns);
  find_particle_table(table, block, request);
  ParticleSet set = ParticleTable(table, request).read();
  check_later_tables(table, block,
                     set.source == MetadataFormat::xmipp && extension_of(path) != "star", set);
  return set;
}

bool star_has_ctf(const std::filesystem::path& path, const std::optional<std::string>& block,
                  const ParticleRequest& request) {
  StarReader table(path, request.ignored_columns);
  find_particle_table(table, block, request);
  const DefocusColumns columns(table);
  // Half a defocus counts too, so that its other half is asked for.
  if (!columns.has_defocus()) return columns.has_defocus_v() || table.find({"ctfModel"});
  while (table.next_row()) {
    if (!columns.are_zero(table)) return true;
  }
  return false;
}

}  // namespace asterism::io
