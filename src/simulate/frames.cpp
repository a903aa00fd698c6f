#include "integrate/powder.hpp"
#include "io/hdf5.hpp"
#include "runtime/checks.hpp"
#include "runtime/log.hpp"

namespace asterism {
namespace {

void check(const FrameSimulation& s, const RunOptions& run) {
  if (!io::is_hdf5_name(s.output))
    fail_input("-o is '{}'; expected a name such as powder_master.h5", s.output.string());
  check_range("--count", s.count, 1, 1e7);
  check_range("--frames-per-file", s.frames_per_file, std::ceil(s.count / 999999.0), 1e7);
  check_range("--counts", s.counts, 0, 1e7);
  if (s.bits != 8 && s.bits != 16 && s.bits != 32)
    fail_input("--bits is {}; expected 8, 16 or 32", s.bits);
  for (const int side : s.shape.value_or(std::array{1, 1})) check_range("--shape", side, 1, 16384);
  refuse_if(!s.detector.empty() && (s.shape || !s.poni.empty()),
            "--detector excludes --shape and --poni");
  refuse_if(!run.report.empty() || !run.trace.empty() || !run.preview.empty(),
            "simulated frames have no report, trace or preview");
}

// Without a PONI file the detector is slightly tilted, and as far away as it is wide.
io::Poni settle_poni(const FrameSimulation& s) {
  io::Poni poni{.name = "--detector"};
  if (!s.poni.empty()) {
    poni = io::read_poni(s.poni);
  } else if (s.shape) {
    poni.pixel = {75e-6, 75e-6};
  } else {
    poni.detector = s.detector.empty() ? "Eiger4M" : s.detector;
  }
  const std::optional<std::array<int, 2>> own = frames::Detector(poni).shape;
  refuse_if(own && s.shape && own != s.shape, "--shape is not that of the PONI file's detector");
  refuse_if(!own && !s.shape, "the PONI file's detector has no shape, so --shape is needed");
  if (!own) poni.shape = s.shape;
  if (!s.poni.empty()) return poni;
  const frames::Detector detector(poni);
  const double height = detector.shape.value()[0] * detector.pixel[0];
  const double width = detector.shape.value()[1] * detector.pixel[1];
  poni.distance = std::max(width, height);
  poni.poni = {0.58 * height, 0.55 * width};
  poni.rotation = {0.005, 0.001, 0};
  poni.wavelength = 0.9e-10;
  return poni;
}

}  // namespace

void simulate_frames(Runtime& runtime, const FrameSimulation& s, const RunOptions& run) {
  check(s, run);
  const io::Poni poni = settle_poni(s);
  const frames::Detector detector(poni);
  const auto [height, width] = detector.shape.value();
  check_range("the detector's pixels", 1.0 * width * height, 1, 0x1p28);
  std::vector<std::filesystem::path> names = frames::name_eiger_files(s);
  const std::filesystem::path truth = frames::beside_master(s.output, "_truth.xy");
  const std::filesystem::path geometry =
      s.poni.empty() ? frames::beside_master(s.output, ".poni") : "";
  names.insert(names.end(), {truth, geometry});
  runtime::check_outputs(names, {s.poni});

  const runtime::Engine& engine = runtime.engine();
  engine.require_memory(8.0 * width * height * (engine.host().usable_cores + 1),
                        "simulating these frames");
  const integrate::PowderPattern powder =
      integrate::make_powder_pattern(engine, poni, detector, s.counts);
  frames::Exposures exposures{width, height, std::vector<std::uint8_t>(powder.means.size()),
                              [&](int, std::vector<float>&) { return std::span(powder.means); }};
  detector.mask_blind_pixels(width, exposures.blind);
  std::list<runtime::OutputFile> files = write_eiger_files(engine, s, exposures, run);
  files.emplace_back(truth).write(powder.truth);
  if (!geometry.empty()) files.emplace_back(geometry).write(format_poni(poni));
  for (runtime::OutputFile& file : files) file.commit();
  log(run, LogLevel::info, "wrote {} with {} frames of {} rows and {} columns", s.output.string(),
      s.count, height, width);
}

}  // namespace asterism
