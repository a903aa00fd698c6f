#include "fuzz/readers.hpp"

#include <algorithm>
#include <cmath>

#include "asterism/error.hpp"
#include "asterism/integrate.hpp"
#include "base/files/output_plan.hpp"
#include "base/scoped_variables.hpp"
#include "cryo/maps/fsc.hpp"
#include "cryo/point_group.hpp"
#include "fuzz/detectors.hpp"
#include "fuzz/examples.hpp"
#include "io/beamline/poni.hpp"
#include "io/beamline/scan_file.hpp"
#include "io/beamline/xtekct.hpp"
#include "io/codecs/lz4_chunk.hpp"
#include "io/core/file_series.hpp"
#include "io/core/number_table.hpp"
#include "io/core/numbered_name.hpp"
#include "io/images/map.hpp"
#include "io/images/npy_frames.hpp"
#include "io/particles/mtf.hpp"
#include "io/particles/particles.hpp"
#include "io/stacks/joined_frames.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/run/checkpoint_file.hpp"
#include "support/inputs/files.hpp"

namespace fuzz {
namespace {

using namespace asterism;

/// Each is tried. The file is refused if all refuse it.
template <class... Ways>
void read_in_any_way(Ways... ways) {
  std::size_t refusals = 0;
  const auto attempt = [&](auto way) {
    try {
      way();
    } catch (const InputError&) {
      if (++refusals == sizeof...(ways)) throw;
    }
  };
  (attempt(ways), ...);
}

void read_rows(const std::string& file, const io::ParticleRequest& request) {
  const io::ParticleSet set = io::read_particles(file, request);
  for (const io::ParticleImage& p : set.images) {
    const bool is_finite = std::ranges::all_of(
        std::array<double, 12>{p.rot, p.tilt, p.psi, p.shift_x, p.shift_y, p.defocus_u, p.defocus_v,
                               p.defocus_angle, p.phase_shift, p.b_factor, p.ctf_scale, p.weight},
        [](double value) { return std::isfinite(value); });
    if (!is_finite || p.optics >= set.optics.size() || p.stack >= set.stacks.size())
      throw std::logic_error("a particle that was accepted is not sound");
  }
}

void read_particles(const std::string& file) {
  read_in_any_way([&] { read_rows(file, {.pixel_size = 1}); },
                  [&] { read_rows(file, {.ctf = true, .halves = true}); },
                  [&] { read_rows(file, {.weights = true, .class_number = 1}); },
                  [&] { read_rows(file, {.figure_of_merit = true, .subset = 1}); },
                  [&] {
                    const io::ParticleRequest joined{.passthrough = {file}};
                    if (!io::has_ctf(file, file.ends_with(".cs") ? joined : io::ParticleRequest()))
                      throw InputError("no CTF");
                  });
}

// The file is its own optimisation set, particles and tomograms.
void read_tilt_series(const std::string& file) {
  read_in_any_way([&] { read_rows(file, {.ctf = true, .halves = true, .tomograms = file}); },
                  [&] { read_rows(file, {.cut_box = 8}); });
}

std::vector<std::string> tilt_series_examples() {
  // One table of a single row serves as both the tomograms and the particles.
  const std::string both =
      "data_global\nloop_\n_rlnTomoName\n_rlnVoltage\n_rlnSphericalAberration\n"
      "_rlnAmplitudeContrast\n_rlnTomoTiltSeriesPixelSize\n_rlnTomoHand\n_rlnTomoSizeX\n"
      "_rlnTomoSizeY\n_rlnTomoSizeZ\n_rlnCoordinateX\n_rlnCoordinateY\n_rlnCoordinateZ\n"
      "_rlnOriginXAngst\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n_rlnTomoSubtomogramRot\n"
      "_rlnTomoSubtomogramTilt\n_rlnTomoSubtomogramPsi\n_rlnTomoVisibleFrames\n"
      "_rlnImageName\n_rlnTomoFrameCount\n_rlnCtfBfactorPerElectronDose\n"
      "t 300 2.7 0.1 2 -1 90 80 40 30 20 10 1 20 30 40 0 90 0 [1,0] a.mrcs 2 0\n"
      "data_t\nloop_\n_rlnDefocusU\n_rlnMicrographPreExposure\n_rlnMicrographName\n";
  const std::string optics =
      "data_optics\nloop_\n_rlnOpticsGroup\n_rlnImagePixelSize\n_rlnVoltage\n"
      "_rlnSphericalAberration\n_rlnAmplitudeContrast\n1 4 300 2.7 0.1\n";
  return {"data_\n_rlnTomoParticlesFile in.star\n_rlnTomoTomogramsFile in.star\n" + both +
              "_rlnTomoYTilt\n_rlnTomoZRot\n_rlnTomoXShiftAngst\n_rlnTomoYShiftAngst\n"
              "9000 3 1@t.mrcs 0 85 1 2\n8000 6 b.mrc 3 85 -1 0\n",
          optics + both +
              "_rlnTomoProjX\n_rlnTomoProjY\n_rlnTomoProjZ\n"
              "9000 3 a.mrc [1,0,0,0] [0,1,0,0] [0,0,1,0]\n"
              "8000 6 b.mrc [0,1,0,0] [-1,0,0,0] [0,0,1,0]\n"};
}

// The copy of a table that can be read must be one that can be read.
void copy_particles(const std::string& file) {
  io::NewImages images{{}, "new stack.mrcs", true};
  for (const io::ParticleRecord& row : io::read_particles(file, {.pixel_size = 1}).particles)
    images.rows.push_back(row.row);
  std::string text;
  io::copy_with_images(io::parse_table_name(file), images,
                       [&](std::string_view piece) { text += piece; });
  support::write_file("copy.star", text);
  std::size_t count = 0;
  const std::string refusal = support::message_of<InputError>(
      [&] { count = io::read_particles("copy.star", {.pixel_size = 1}).particles.size(); });
  if (count != images.rows.size()) throw std::logic_error("the copy has other rows: " + refusal);
}

void read_mtf(const std::string& file) {
  const io::Mtf mtf = io::read_mtf(file);
  for (const double frequency : {0.0, 0.25, 3.0}) {
    if (!(mtf.at(frequency) > 0)) throw std::logic_error("an MTF that was accepted is not sound");
  }
}

std::vector<std::string> mtf_examples() {
  return {"data_mtf\nloop_\n_rlnResolutionInversePixel\n_rlnMtfValue\n0 1\n0.25 0.6\n0.5 0.2\n"};
}

void read_fsc(const std::string& file) {
  read_in_any_way([&] { cryo::read_fsc_table(file, 8, 0); },
                  [&] { cryo::read_fsc_table(file, 9, 2); });
}

std::vector<std::string> fsc_examples() {
  const std::string start = "data_\nloop_\n_rlnSpectralIndex\n_rlnGoldStandardFsc\n";
  return {start + "_rlnResolution\n0 1 0\n1 0.9 0.07\n2 0.1 0.14\n",
          start + "_rlnAngstromResolution\n0 1 999\n1 0.9 14\n4 0.1 2\n"};
}

void read_frames(const std::string& file) {
  const std::shared_ptr<io::Frames> frames = io::open_image_files(file, {file});
  std::vector<float> pixels(frames->pixels());
  const io::PixelBuffer exact{exact_type(frames->about.type), pixels.data(), pixels.size()};
  const auto width = static_cast<std::size_t>(frames->about.width);
  for (const int frame : {0, frames->about.count - 1}) {
    frames->read(frame, 0, exact);
    frames->read(frame, frames->about.height - 1, io::PixelBuffer::of(pixels).part(0, width));
    static_cast<void>(frames->header_value(frame, "ths"));
  }
}

void read_npy(const std::string& file) {
  read_in_any_way([&] { read_frames(file); }, [&] { io::read_npy_numbers(file); });
}

void read_last_image(const std::string& name) {
  const io::InputFile file(name);
  const io::ImageLayout layout = read_layout(file, io::parse_image_name(name).format);
  if (layout.count == 0) return;
  std::vector<float> pixels(layout.pixels());
  read_image(file, layout, static_cast<std::uint64_t>(layout.count - 1), pixels);
}

void read_stack(const std::string& file) {
  read_in_any_way([&] { read_last_image(file); }, [&] { io::read_map(file); },
                  [&] { read_frames(file); });
}

// The data set gives the size in the product, and the chunk has to agree with it.
void read_chunk(const std::string& file) {
  const std::string bytes = support::read_file(file);
  if (bytes.empty()) throw InputError("empty");
  const auto style = static_cast<unsigned char>(bytes[0]);
  const io::ChunkFormat format{(style & 4U) != 0, std::size_t{1} << (style & 3U)};
  const std::vector<char> exact(bytes.begin() + 1, bytes.end());
  const std::span chunk = std::as_bytes(std::span(exact));
  const std::optional<io::ChunkHeader> header = read_chunk_header(chunk, format);
  if (!header || header->raw_bytes > 1000000 || header->raw_bytes % format.element_bytes != 0)
    throw InputError("no such frame");
  std::vector<std::byte> raw(header->raw_bytes);
  if (!decode_chunk(chunk, format, raw)) throw InputError("damaged");
}

void read_filtered_chunk(const std::string& file) {
  const std::string bytes = support::read_file(file);
  if (bytes.empty()) throw InputError("empty");
  const auto& pipelines = examples::pipelines();
  const std::vector<char> exact(bytes.begin() + 1, bytes.end());
  std::vector<std::byte> raw(examples::chunk_bytes);
  if (!undo_filters(pipelines[static_cast<unsigned char>(bytes[0]) % pipelines.size()], 0,
                    std::as_bytes(std::span(exact)), raw))
    throw InputError("damaged");
}

constexpr runtime::CheckpointFile::Shape checkpoint_shape{2, 64};

runtime::RunFingerprint checkpoint_settings(std::uint32_t /*format*/) {
  return runtime::RunFingerprint().add("operation", "sart");
}

void read_checkpoint(const std::string& name) {
  runtime::Ranks alone(nullptr);
  const runtime::CheckpointFile file(alone, name, checkpoint_settings, checkpoint_shape);
  std::array<std::byte, 8> start{};
  for (std::size_t record = 0; record < checkpoint_shape.records; ++record) {
    if (file.progress(record) > 0) static_cast<void>(file.load(record, {start}));
  }
}

std::vector<std::string> checkpoint_examples() {
  support::fs::remove("example");
  runtime::Ranks alone(nullptr);
  runtime::CheckpointFile file(alone, "example", checkpoint_settings, checkpoint_shape);
  file.store(0, 7, {std::as_bytes(std::span("the slice and its fits"))});
  file.commit();
  return {support::read_file("example")};
}

// The file's bytes are the name.
void read_pattern(const std::string& file) {
  const std::string name = support::read_file(file);
  static_cast<void>(io::NumberedName(name).paths({7, 2}));
  static_cast<void>(io::find_gap({name, name + "1", name + "2", "1" + name}));
}

std::vector<std::string> pattern_examples() {
  return {"5%%_slice-%05d.tif", "%d_xd_xi.dat", "%d%%d%%d"};
}

// As a file that an output would replace.
void read_earlier_output(const std::string& file) {
  const OutputKind kind{"slices", {"Asterism sart:"}};
  check_outputs({{{file, &kind, false}}}, {}, false);
}

std::vector<std::string> earlier_output_examples() {
  return {"Asterism 0.1.0  sart: one",
          "\x89HDF\r\n\x1a\nAsterism 12 sart:" + std::string(2000, '\1')};
}

void read_angle_columns(const std::string& file) {
  read_in_any_way([&] { io::read_angle_list(file, ""); }, [&] { io::read_angle_list(file, "2"); });
}

std::vector<std::string> angle_examples() {
  return {"file,Tilt angle,dose\r\na.tif,-3,1\r\nb.tif,3,2 # a remark\r\n", "0 0\n1 60\n2 120\n",
          "[0. 1.\n 2.]\n", "name;note;theta/rad\na;;0,5\nb;\"x\";1,5\n"};
}

std::vector<std::string> symmetry_examples() {
  return {"# D3h\nrot_axis 3 0 0 1\nrot_axis 2 1 0 0\nmirror_plane 0 0 1\n", "inversion\n"};
}

void read_gpu_numbers(const std::string& file) {
  ScopedVariables variables;
  variables.set("STARPU_WORKERS_CUDAID", support::read_file(file));
  runtime::read_environment();
}

std::vector<std::string> gpu_number_examples() { return {"0 1,4-7"}; }

std::vector<std::string> config_examples() {
  return {R"({"version": 5, "poni": {"dist": 0.1, "poni1": 0, "poni2": 0, "rot1": 0, "rot2": 0,
             "rot3": 0, "detector": "Pilatus1M", "detector_config": {"orientation": 2}},
             "nbpt_rad": 10, "method": ["no", "csr", "cython"], "radial_range": [1, Infinity],
             "polarization_description": [0.9, 0], "dark_current": ["a.edf", "b\".edf"],
             "integrator_method": "sigma_clip", "extra_options": {"thres": 3, "max_iter": 2}})",
          R"({"poni": "a.poni", "do_2D": true, "nbpt_azim": "36", "do_mask": false, "dummy": -1,
             "mask_file": "m", "method": "full_csr", "error_model": 2, "azimuth_range_min": NaN})"};
}

}  // namespace

bool Reader::accepts(const std::string& bytes) const try {
  support::write_file(file, bytes);
  read(file);
  return true;
} catch (const InputError&) {
  return false;
}

const std::map<std::string, Reader>& readers() {
  static const std::map<std::string, Reader> all = {
      {"star", {read_particles, "in.star", examples::star}},
      {"xmd", {read_particles, "in.xmd", examples::xmd}},
      {"cs", {read_particles, "in.cs", examples::cs}},
      {"tilt-series", {read_tilt_series, "in.star", tilt_series_examples}},
      {"star-copy", {copy_particles, "in.star", examples::star}},
      {"mtf", {read_mtf, "mtf.star", mtf_examples}},
      {"fsc", {read_fsc, "fsc.star", fsc_examples}},
      {"npy", {read_npy, "in.npy", examples::npy}},
      {"mrc", {read_stack, "in.mrc", examples::mrc}},
      {"spider", {read_stack, "in.stk", examples::spider}},
      {"edf", {read_frames, "in.edf", examples::edf}},
      {"cbf", {read_frames, "in.cbf", examples::cbf}},
      {"fit2d", {read_frames, "in.msk", examples::fit2d_mask}},
      {"smv", {read_frames, "in.img", examples::smv}},
      {"mar345", {read_frames, "in.mar2300", examples::mar345}},
      {"bruker", {read_frames, "in.sfrm", examples::bruker}},
      {"bzip2", {read_frames, "in.edf.bz2", examples::bzip2}},
      {"filters", {read_filtered_chunk, "chunk", examples::chunks}},
      {"poni", {[](const std::string& file) { io::read_poni(file); }, "in.poni", examples::poni}},
      {"detector", {place_named_detector, "in.poni", named_detector_examples}},
      {"spline", {place_by_spline, "in.spline", spline_examples}},
      {"offsets", {place_by_offsets, "offsets.edf", offset_examples}},
      {"detector-file", {place_by_detector_file, "items.txt", detector_file_examples}},
      {"config",
       {[](const std::string& file) { read_pyfai_config(file); }, "in.json", config_examples}},
      {"xtekct",
       {[](const std::string& file) { io::read_xtekct(file); }, "in.xtekct", examples::xtekct}},
      {"numbers",
       {[](const std::string& file) { io::read_number_lines(file); }, "in.txt", examples::numbers}},
      {"angles", {read_angle_columns, "in.txt", angle_examples}},
      {"symmetry",
       {[](const std::string& file) { cryo::point_group(file); }, "in.sym", symmetry_examples}},
      {"lz4", {read_chunk, "chunk", examples::lz4}},
      {"pattern", {read_pattern, "name", pattern_examples}},
      {"earlier-output", {read_earlier_output, "out.h5", earlier_output_examples}},
      {"gpu-numbers", {read_gpu_numbers, "list", gpu_number_examples}},
      {"checkpoint", {read_checkpoint, "in.checkpoint", checkpoint_examples}}};
  return all;
}

}  // namespace fuzz
