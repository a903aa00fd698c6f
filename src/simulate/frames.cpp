#include "base/cancellation.hpp"
#include "base/files/output_plan.hpp"
#include "base/log.hpp"
#include "base/options.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/images/npy_header.hpp"
#include "simulate/powder.hpp"
#include "simulate/speckles.hpp"

namespace asterism {
namespace {

void check(const FrameSimulation& s, const RunOptions& run) {
  if (!io::is_hdf5_name(s.output))
    fail_input("`output` is '{}'; expected a name such as powder_master.h5", s.output.string());
  check_ranges_of(s);
  check_range("`frames_per_file`", s.frames_per_file, std::ceil(s.count / 999999.0), 1e7);
  if (s.bits != 8 && s.bits != 16 && s.bits != 32)
    fail_input("`bits` is {}; expected 8, 16 or 32", s.bits);
  refuse_if(!s.detector.empty() && (s.shape || !s.poni.empty()),
            "`detector` excludes `shape` and `poni`");
  refuse_if(s.sample != DiffractionSample::object && (s.angle_step || !s.truth.empty()),
            "`angle_step` and `truth` need `sample = object`");
  refuse_if(!s.truth.empty() && io::extension_of(s.truth) != "npy", "`truth` needs a .npy file");
  refuse_if(!run.report.empty() || !run.trace.empty() || !run.preview.empty(),
            "simulated frames have no report, trace or preview");
}

// Without a PONI file, a powder's detector is slightly tilted and as far away as it is wide, and an
// object's is square to the beam and far away.
Poni resolve_poni(const FrameSimulation& s) {
  const bool is_object = s.sample == DiffractionSample::object;
  Poni poni{.name = "`detector`"};
  if (!s.poni.empty()) {
    poni = io::read_poni(s.poni);
  } else if (s.shape || (is_object && s.detector.empty())) {
    poni.pixel[0] = poni.pixel[1] = is_object ? 55e-6 : 75e-6;
    poni.shape = s.shape.value_or(std::array{568, 568});
  } else {
    poni.detector = s.detector.empty() ? "Eiger4M" : s.detector;
  }
  const std::optional<std::array<int, 2>> own = detector::Detector(poni).shape;
  refuse_if(own && s.shape && own != s.shape, "`shape` is not that of the PONI file's detector");
  refuse_if(!own && !s.shape, "the PONI file's detector has no shape, so `shape` is needed");
  if (!own) poni.shape = s.shape;
  if (!s.poni.empty()) return poni;
  const detector::Detector detector(poni);
  const double height = detector.shape.value()[0] * detector.pixel[0];
  const double width = detector.shape.value()[1] * detector.pixel[1];
  poni.distance = is_object ? 3.3 : std::max(width, height);
  poni.poni = is_object ? std::array{0.507 * height, 0.496 * width}
                        : std::array{0.58 * height, 0.55 * width};
  if (!is_object) poni.rotation = {0.005, 0.001, 0};
  poni.wavelength = is_object ? 1.5e-10 : 0.9e-10;
  return poni;
}

void write_truth(const runtime::Engine& engine, const OutputFile& file,
                 const simulate::Speckles& speckles, int side) {
  const std::string header = io::format_npy_header({side, side, side});
  file.write(header);
  const int middle = side / 2;
  engine.parallel_for(static_cast<std::size_t>(side), [&](std::size_t section) {
    const auto z = static_cast<float>(static_cast<int>(section) - middle);
    std::vector<float> values;
    for (int y = -middle; y < side - middle; ++y) {
      for (int x = -middle; x < side - middle; ++x)
        values.push_back(speckles.at(static_cast<float>(x), static_cast<float>(y), z));
    }
    const std::span bytes = std::as_bytes(std::span(values));
    file.write_at(header.size() + section * bytes.size(), bytes);
  });
}

}  // namespace

void simulate_frames(Runtime& runtime, const FrameSimulation& s, const RunOptions& run) {
  const Cancellation cancellation(run);
  check(s, run);
  const Poni poni = resolve_poni(s);
  const detector::Detector detector(poni);
  const auto [height, width] = detector.shape.value();
  check_range("the detector's pixels", 1.0 * width * height, 1, 0x1p28);
  const bool is_object = s.sample == DiffractionSample::object;
  const std::filesystem::path truth =
      is_object ? s.truth : simulate::beside_master(s.output, "_truth.xy");
  const std::filesystem::path geometry =
      s.poni.empty() ? simulate::beside_master(s.output, ".poni") : "";
  const OutputKind kind{"simulated frames", {"Asterism simulate frames:"}};
  OutputPlan plan{{{truth, &kind, is_object}, {geometry, &kind, false}}};
  for (const std::filesystem::path& name : simulate::name_eiger_files(s))
    plan.files.push_back({name, &kind, name == s.output});
  check_outputs(plan, {s.poni}, run.overwrite);

  const runtime::Engine& engine = runtime.engine();
  engine.require_memory(8.0 * width * height * (engine.host().usable_cores + 1),
                        "simulating these frames");
  simulate::SimulatedFrames simulated{
      width, height, std::vector<std::uint8_t>(static_cast<std::size_t>(width * height)), {}};
  detector.mask_blind_pixels(width, simulated.blind);
  std::list<OutputFile> files;
  if (is_object) {
    const simulate::Speckles speckles(placement_of(poni, detector, width, height), width, height,
                                      s.counts);
    for (int i = 0; i < s.count; ++i)
      simulated.angles.push_back(i * s.angle_step.value_or(180.0 / s.count));
    simulated.means = [&](int frame, std::vector<float>& room) {
      speckles.expose(simulated.angles[static_cast<std::size_t>(frame)], room);
      return std::span(room);
    };
    files = write_eiger_files(engine, s, simulated, run);
    if (!truth.empty())
      write_truth(engine, files.emplace_back(truth), speckles, std::max(width, height));
  } else {
    const simulate::PowderPattern powder =
        simulate::make_powder_pattern(engine, poni, detector, s.counts);
    simulated.means = [&](int, std::vector<float>&) { return std::span(powder.means); };
    files = write_eiger_files(engine, s, simulated, run);
    files.emplace_back(truth).write(powder.truth);
  }
  if (!geometry.empty())
    files.emplace_back(geometry).write(fmt::format(
        "# Asterism {} simulate frames: the geometry\n{}", version(), io::format_poni(poni)));
  commit_outputs(files, {});
  log(run, LogLevel::info, "wrote {} with {} frames of {} rows and {} columns", s.output.string(),
      s.count, height, width);
}

}  // namespace asterism
