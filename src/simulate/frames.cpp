#include <numbers>

#include "base/cancellation.hpp"
#include "base/files/output_plan.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "base/options.hpp"
#include "codelets/detector/rays.hpp"
#include "detector/placement.hpp"
#include "io/beamline/curve_text.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/images/npy_header.hpp"
#include "simulate/eiger_writer.hpp"

namespace asterism {
namespace {

/// The place of each in 1/nm, and its height.
std::vector<std::pair<double, double>> rings_of_ceria() {
  constexpr double lattice = 0.54116;
  std::vector<std::pair<double, double>> rings;
  for (const int squares : {3, 4, 8, 11, 12, 16, 19, 20, 24, 27, 32, 35, 36, 40})
    rings.emplace_back(2 * std::numbers::pi * std::sqrt(squares) / lattice,
                       (squares % 4 == 0 ? 90.0 : 150.0) / squares);
  return rings;
}

/// What a detector sees of a powder.
struct PowderPattern {
  /// The mean counts of each pixel, as [row][column].
  std::vector<float> means;
  /// The curve that integrating them should give, as the text of an .xy file.
  std::string truth;
};

/// Rings of ceria over a background of `counts` photons a pixel at normal incidence.
PowderPattern make_powder_pattern(const runtime::Engine& engine, const Poni& poni,
                                  const detector::Detector& detector, double counts) {
  const auto [rows, columns] = detector.shape.value();
  const auto width = static_cast<std::size_t>(columns);
  const auto height = static_cast<std::size_t>(rows);
  if (!poni.wavelength)
    fail_input("{} has no wavelength, which the rings of a powder need", poni.name);
  const detector::Unit& unit = detector::unit_named("q_nm^-1");
  const detector::RadialGeometry geometry = make_geometry(poni, detector, columns, rows, unit);
  const double three_pixels = 0.5 * geometry.scale * 3 * detector.pixel[0] / poni.distance;
  const std::vector<std::pair<double, double>> rings = rings_of_ceria();
  const auto intensity_at = [&](double q) {
    double intensity = 1;
    for (const auto& [centre, peak] : rings) {
      const double apart = (q - centre) / three_pixels;
      if (std::abs(apart) < 6) intensity += peak * std::exp(-0.5 * apart * apart);
    }
    return intensity;
  };

  PowderPattern pattern{std::vector<float>(width * height), ""};
  std::vector<double> reach(height);
  engine.parallel_for(height, [&](std::size_t row) {
    std::vector<double> q(width + detector::widest_vector);
    std::vector<double> responses(q.size());
    const detector::PixelRun points{row, 0, width};
    locate(geometry, points, q.data(), nullptr);
    find_responses(geometry, points, responses.data());
    for (std::size_t i = 0; i < width; ++i) {
      pattern.means[row * width + i] =
          static_cast<float>(counts * intensity_at(q[i]) * responses[i]);
      reach[row] = std::max(reach[row], q[i]);
    }
  });

  std::vector<double> q(8 * (width + height));
  std::vector<double> intensities(q.size());
  const double step = std::ranges::max(reach) / static_cast<double>(q.size() - 1);
  for (std::size_t i = 0; i < q.size(); ++i) {
    q[i] = static_cast<double>(i) * step;
    intensities[i] = counts * intensity_at(q[i]);
  }
  pattern.truth =
      io::format_columns({fmt::format("Asterism {} simulate frames: the true curve", version()),
                          "format: 1",
                          unit.name,
                          q,
                          intensities,
                          {}});
  return pattern;
}

/// The coherent pattern of three blurred particles, which docs/guide/regrid.md gives as a formula.
class Speckles {
 public:
  /// About `counts` photons reach a pixel at the edge of the detector.
  Speckles(const detector::DetectorPlacement& placement, int width, int height, double counts)
      : peak_(1e4 * counts), envelope_width_(static_cast<float>(std::max(width, height)) / 20) {
    const double focus = placement.focus();
    for (int row = 0; row < height; ++row) {
      for (int column = 0; column < width; ++column) {
        const double x = placement.directions[0] * (column - placement.beam[0]);
        const double y = placement.directions[1] * (row - placement.beam[1]);
        const double shortened = focus / std::hypot(x, y, focus);
        pixels_.push_back({static_cast<float>(x * shortened), static_cast<float>(y * shortened),
                           static_cast<float>(focus * (shortened - 1))});
      }
    }
  }

  /// At a point of reciprocal space, in pixels.
  [[nodiscard]] float at(float x, float y, float z) const {
    constexpr float turn = 2 * std::numbers::pi_v<float>;
    const float second = turn * (0.031F * x + 0.012F * y - 0.008F * z);
    const float third = turn * (-0.009F * x + 0.021F * y + 0.027F * z);
    const float real = 0.6F + 0.25F * std::cos(second) + 0.15F * std::cos(third);
    const float imaginary = 0.25F * std::sin(second) + 0.15F * std::sin(third);
    const float envelope = 1 / (1 + (x * x + y * y + z * z) / (envelope_width_ * envelope_width_));
    return static_cast<float>(peak_) * envelope * envelope * (real * real + imaginary * imaginary);
  }

  /// The mean counts of a frame at this angle in degrees.
  void expose(double angle, std::vector<float>& means) const {
    const auto cosine = static_cast<float>(std::cos(angle * radians_per_degree));
    const auto sine = static_cast<float>(std::sin(angle * radians_per_degree));
    means.clear();
    for (const auto& [x, y, z] : pixels_)
      means.push_back(at(x * cosine + z * sine, y, z * cosine - x * sine));
  }

 private:
  double peak_;
  float envelope_width_;
  std::vector<std::array<float, 3>> pixels_;
};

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
Poni resolve_poni(const FrameSimulation& s, const RunOptions& run) {
  const bool is_object = s.sample == DiffractionSample::object;
  Poni poni{.name = "`detector`"};
  if (!s.poni.empty()) {
    poni = detector::resolve_calibration({}, s.poni, {}, run);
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

void write_truth(const runtime::Engine& engine, const OutputFile& file, const Speckles& speckles,
                 int side) {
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
  const Poni poni = resolve_poni(s, run);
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
    const Speckles speckles(placement_of(poni, detector, width, height), width, height, s.counts);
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
    const PowderPattern powder = make_powder_pattern(engine, poni, detector, s.counts);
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
