#include "operations/regrid/volume_sink.hpp"

#include <fmt/chrono.h>

#include "base/fail.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "io/images/mrc.hpp"
#include "io/images/npy_header.hpp"

namespace asterism::regrid {
namespace {

VolumeFormat format_named(const std::string& output) {
  if (output.empty()) return VolumeFormat::none;
  const std::string extension = io::extension_of(output);
  if (extension == "cxi" || io::is_hdf5_name(output)) return VolumeFormat::cxi;
  if (extension != "npy" && extension != "mrc")
    fail_input("`output` is '{}'; expected .cxi, .h5, .npy or .mrc", output);
  return extension == "npy" ? VolumeFormat::npy : VolumeFormat::mrc;
}

void add_q(io::Hdf5Writer& writer, const std::string& data, const Problem& problem) {
  const VolumeBox& box = problem.box;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    writer.add_numbers(fmt::format("{}/q{}", data, "xyz"[axis]),
                       box.q_along(axis, problem.instrument), "1/angstrom");
  }
  writer.add_attribute(data, "axes", {"qz", "qy", "qx"});
  if (!box.has_cubic_voxels()) return;
  writer.add_number(data + "/process_1/voxel_size",
                    1e10 * box.voxel[0] * problem.instrument.q_per_pixel(), "1/m");
}

void add_beam(io::Hdf5Writer& writer, const std::string& instrument, double wavelength) {
  constexpr double joules_per_kev = 1.602176634e-16;
  writer.add_group(instrument + "/source_1", "NXsource");
  writer.add_number(instrument + "/source_1/energy",
                    joules_per_kev * kev_angstroms / (1e10 * wavelength), "J");
  writer.add_group(instrument + "/beam_1", "NXbeam");
  writer.add_number(instrument + "/beam_1/incident_wavelength", wavelength, "m");
}

}  // namespace

VolumeFormat resolve_format(const RegridOptions& options, const VolumeBox& box) {
  const VolumeFormat format = format_named(options.output);
  if (format != VolumeFormat::none) {
    // What CXI saves on the means, its counts and mask may take.
    const double bytes = box.voxels() * sizeof(float);
    std::error_code reported_on_writing;
    const auto room = static_cast<double>(
        std::filesystem::space(std::filesystem::absolute(options.output).parent_path(),
                               reported_on_writing)
            .available);
    if (bytes > room) {
      fail_input("`side` {} needs {} for {}; the disk has {} free", format_shape(box),
                 describe_bytes(bytes), options.output, describe_bytes(room));
    }
  }
  if (std::ranges::max(box.size) > longest_side)
    fail_input("`side` is {}; the longest side is {}", format_shape(box), longest_side);
  return format;
}

std::vector<std::string> lay_out_cxi(const OutputFile& file, const Problem& problem,
                                     int chunk_layers) {
  const std::string instrument = "/entry_1/instrument_1";
  const std::string detector = instrument + "/detector_1";
  const std::string data = "/entry_1/data_1";
  const Instrument& setup = problem.instrument;
  const VolumeBox& box = problem.box;
  io::Hdf5Writer writer(file);
  writer.add_attribute("/", "default", {"entry_1"});
  writer.add_attribute("/", "asterism_format", {"2"});
  writer.add_scalar("/cxi_version", 140);
  writer.add_group("/entry_1", "NXentry");
  writer.add_attribute("/entry_1", "default", {"data_1"});
  writer.add_text("/entry_1/program_name", fmt::format("Asterism {}", version()));
  writer.add_text("/entry_1/start_time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))));
  writer.add_group(instrument, "NXinstrument");
  if (setup.wavelength) add_beam(writer, instrument, *setup.wavelength);
  writer.add_group(detector, "NXdetector");
  writer.add_number(detector + "/distance", setup.rays.distance, "m");
  // Phase retrieval works the voxel's size out from these.
  writer.add_number(detector + "/x_pixel_size", setup.pixel_size * box.voxel[0], "m");
  writer.add_number(detector + "/y_pixel_size", setup.pixel_size * box.voxel[1], "m");

  writer.add_group(data, "NXdata");
  writer.add_attribute(data, "signal", {"data"});
  writer.add_attribute(data, "interpretation", {"image"});
  writer.add_link(data + "/data", detector + "/data");
  writer.add_group(data + "/process_1", "NXprocess");
  writer.add_text(data + "/process_1/command", format_command(problem));
  writer.add_numbers(data + "/process_1/angles", problem.angles, "degrees");
  writer.add_numbers(data + "/process_1/axis", {setup.axis[0], setup.axis[1], setup.axis[2]}, "");
  if (setup.wavelength) add_q(writer, data, problem);
  const auto [width, height, depth] = box.size;
  std::vector<std::string> paths;
  using enum io::PixelType;
  for (const auto& [name, type] :
       {std::pair("/data", float32), {"/counts", uint32}, {"/mask", uint8}})
    writer.add_deflated(paths.emplace_back(detector + name), type, {depth, height, width},
                        {1, chunk_layers, width});
  writer.close();
  return paths;
}

std::uint64_t write_plain_header(const OutputFile& file, const Problem& problem,
                                 const std::optional<io::Statistics>& statistics) {
  const VolumeBox& box = problem.box;
  if (problem.format == VolumeFormat::npy) {
    const std::string header = io::format_npy_header({box.size[2], box.size[1], box.size[0]});
    file.write(header);
    return header.size();
  }
  io::MrcHeader fields{box.size, true, box.voxel, statistics,
                       fmt::format("Asterism {}: {}", version(), format_command(problem))};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int middle = box.size[axis] / 2;
    fields.spacing[axis] =
        problem.instrument.wavelength ? box.voxel[axis] * problem.instrument.q_per_pixel() : 1;
    fields.origin[axis] = static_cast<float>(box.centre[axis] / box.voxel[axis] - middle);
  }
  const std::vector<std::byte> header = io::format_mrc_header(fields);
  file.write_at(0, header);
  return header.size();
}

}  // namespace asterism::regrid
