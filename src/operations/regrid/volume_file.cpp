#include "operations/regrid/volume_sink.hpp"

#include <fmt/chrono.h>

#include <numbers>

#include "base/fail.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "io/images/mrc.hpp"
#include "io/images/npy_header.hpp"

namespace asterism::regrid {
namespace {

// In 1/m, as 2π over a length.
std::optional<double> voxel_width(const Problem& problem) {
  const detector::DetectorPlacement& placement = problem.placement;
  if (!placement.wavelength) return std::nullopt;
  return 2 * std::numbers::pi * problem.options.scale / (placement.focus() * *placement.wavelength);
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

VolumeFormat resolve_format(const RegridOptions& options) {
  if (options.output.empty()) return VolumeFormat::none;
  const std::string extension = io::extension_of(options.output);
  VolumeFormat format = extension == "npy" ? VolumeFormat::npy : VolumeFormat::mrc;
  if (extension == "cxi" || io::is_hdf5_name(options.output)) {
    format = VolumeFormat::cxi;
  } else if (extension != "npy" && extension != "mrc") {
    fail_input("`output` is '{}'; expected .cxi, .h5, .npy or .mrc", options.output);
  }
  // What CXI saves on the means, its counts and mask may take.
  const double bytes = std::pow(options.side, 3) * sizeof(float);
  std::error_code reported_on_writing;
  const auto room = static_cast<double>(
      std::filesystem::space(std::filesystem::absolute(options.output).parent_path(),
                             reported_on_writing)
          .available);
  if (bytes > room || options.side > longest_side) {
    fail_input("`side` {} needs {} for {}; the disk has {} free, and the longest side is {}",
               options.side, describe_bytes(bytes), options.output, describe_bytes(room),
               longest_side);
  }
  return format;
}

std::vector<std::string> lay_out_cxi(const OutputFile& file, const Problem& problem,
                                     int chunk_layers) {
  const std::string instrument = "/entry_1/instrument_1";
  const std::string detector = instrument + "/detector_1";
  const std::string data = "/entry_1/data_1";
  const detector::DetectorPlacement& placement = problem.placement;
  io::Hdf5Writer writer(file);
  writer.add_attribute("/", "default", {"entry_1"});
  writer.add_attribute("/", "asterism_format", {"1"});
  writer.add_scalar("/cxi_version", 140);
  writer.add_group("/entry_1", "NXentry");
  writer.add_attribute("/entry_1", "default", {"data_1"});
  writer.add_text("/entry_1/program_name", fmt::format("Asterism {}", version()));
  writer.add_text("/entry_1/start_time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))));
  writer.add_group(instrument, "NXinstrument");
  if (placement.wavelength) add_beam(writer, instrument, *placement.wavelength);
  writer.add_group(detector, "NXdetector");
  writer.add_number(detector + "/distance", placement.distance, "m");
  // Phase retrieval works the voxel's size out from these.
  for (const char* name : {"/x_pixel_size", "/y_pixel_size"})
    writer.add_number(detector + name, placement.pixel_size * problem.options.scale, "m");

  writer.add_group(data, "NXdata");
  writer.add_attribute(data, "signal", {"data"});
  writer.add_attribute(data, "interpretation", {"image"});
  writer.add_link(data + "/data", detector + "/data");
  writer.add_group(data + "/process_1", "NXprocess");
  writer.add_text(data + "/process_1/command", format_command(problem));
  writer.add_numbers(data + "/process_1/angles", problem.angles, "degrees");
  if (const auto width = voxel_width(problem))
    writer.add_number(data + "/process_1/voxel_size", *width, "1/m");
  const int side = problem.options.side;
  std::vector<std::string> paths;
  using enum io::PixelType;
  for (const auto& [name, type] :
       {std::pair("/data", float32), {"/counts", uint32}, {"/mask", uint8}})
    writer.add_deflated(paths.emplace_back(detector + name), type, {side, side, side},
                        {1, chunk_layers, side});
  writer.close();
  return paths;
}

std::uint64_t write_plain_header(const OutputFile& file, const Problem& problem,
                                 const std::optional<io::Statistics>& statistics) {
  const int side = problem.options.side;
  if (problem.format == VolumeFormat::npy) {
    const std::string header = io::format_npy_header({side, side, side});
    file.write(header);
    return header.size();
  }
  const double spacing = voxel_width(problem).value_or(1e10) / 1e10;
  const std::vector<std::byte> header =
      io::format_mrc_header({{side, side, side},
                             true,
                             {spacing, spacing, spacing},
                             statistics,
                             fmt::format("Asterism {}: {}", version(), format_command(problem))});
  file.write_at(0, header);
  return header.size();
}

}  // namespace asterism::regrid
