#include "asterism/simulate.hpp"

#include <cmath>

#include "base/cancellation.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "base/maths/random.hpp"
#include "base/options.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "io/stacks/stack_writer.hpp"
#include "runtime/run/engine.hpp"
#include "runtime/run/fingerprint.hpp"

namespace asterism {
namespace scan {
namespace {

using Files = std::list<OutputFile>;

constexpr int reference_frames = 10;
constexpr float dark_level = 100;

struct Sphere {
  double x;
  double y;
  double z;
  double radius;
  /// Per pixel, on top of any sphere around it.
  double attenuation;
};

/// A body of attenuation 1 / width, with a spiral of denser and lighter spheres that spares its
/// axis.
std::vector<Sphere> make_phantom(const ScanSimulation& s) {
  const double width = s.width;
  std::vector<Sphere> spheres = {{0, 0, 0, 0.42 * width, 1 / width}};
  for (int i = 0; i < 12; ++i) {
    const double distance = (0.12 + 0.016 * i) * width;
    spheres.push_back({distance * std::cos(2.4 * i), distance * std::sin(2.4 * i),
                       0.3 * std::min(1.0 * s.height, width / 2) * std::sin(1.7 * i),
                       (0.02 + 0.01 * (i % 4)) * width, (i % 3 == 0 ? -0.8 : 1 + i % 3) / width});
  }
  return spheres;
}

class Camera {
 public:
  enum class Kind { view, flat, dark };

  explicit Camera(const ScanSimulation& s) : s_(s), spheres_(make_phantom(s)) {
    Random random(s.seed, 0);
    for (int x = 0; x < s.width; ++x)
      stripes_.push_back(1 + static_cast<float>(s.stripes) * random.noise());
    for (int y = 0; y < s.height; ++y) {
      for (int x = 0; x < s.width; ++x) {
        const double off_centre =
            std::pow(1.0 * x / s.width - 0.5, 2) + std::pow(1.0 * y / s.height - 0.5, 2);
        open_beam_.push_back(static_cast<float>(s.counts * (1 - 0.6 * off_centre)) *
                             (1 + 0.02F * random.noise()));
      }
    }
    for (int view = 0; view < s.views; ++view)
      angles.push_back(s.overall_angle.value_or(s.lamino_angle == 90 ? 180 : 360) * view / s.views);
  }

  [[nodiscard]] std::vector<std::uint16_t> expose(Kind kind, std::size_t frame) const {
    const auto width = static_cast<std::size_t>(s_.width);
    std::vector<std::uint16_t> pixels(open_beam_.size());
    std::vector<float> row(width);
    Random random(s_.seed, 1 + 3 * frame + static_cast<std::size_t>(kind));
    const std::vector<Sphere> shadows =
        kind == Kind::view ? projected(angles[frame]) : std::vector<Sphere>();
    for (std::size_t y = 0; y < static_cast<std::size_t>(s_.height); ++y) {
      std::fill(row.begin(), row.end(), 0.0F);
      for (const Sphere& shadow : shadows)
        add_chords(shadow, static_cast<double>(y) + 0.5, row.data());
      for (std::size_t x = 0; x < width; ++x) {
        float counts = kind == Kind::dark ? 0 : open_beam_[y * width + x];
        if (kind == Kind::view) counts *= std::max(stripes_[x], 0.0F) * std::exp(-row[x]);
        if (s_.noise) counts += std::sqrt(counts + 4) * random.noise();
        pixels[y * width + x] =
            static_cast<std::uint16_t>(std::clamp(counts + dark_level + 0.5F, 0.0F, 65535.0F));
      }
    }
    return pixels;
  }

  [[nodiscard]] std::vector<float> slice(double z) const {
    std::vector<float> values;
    for (int j = 0; j < s_.width; ++j) {
      for (int i = 0; i < s_.width; ++i) {
        double sum = 0;
        for (const Sphere& p : spheres_) {
          const double squared = std::pow(i - (s_.width - 1) / 2.0 - p.x, 2) +
                                 std::pow(j - (s_.width - 1) / 2.0 - p.y, 2) + std::pow(z - p.z, 2);
          sum += p.attenuation * std::clamp(p.radius + 0.5 - std::sqrt(squared), 0.0, 1.0);
        }
        values.push_back(static_cast<float>(sum));
      }
    }
    return values;
  }

  std::vector<double> angles;

 private:
  // With x and y on the detector.
  [[nodiscard]] std::vector<Sphere> projected(double angle) const {
    const double tilt = s_.lamino_angle * radians_per_degree;
    const double roll = s_.roll_angle * radians_per_degree;
    const double turn = angle * radians_per_degree;
    std::vector<Sphere> shadows = spheres_;
    for (Sphere& p : shadows) {
      const double a = p.x * std::cos(turn) + p.y * std::sin(turn);
      const double b =
          (p.x * std::sin(turn) - p.y * std::cos(turn)) * std::cos(tilt) + p.z * std::sin(tilt);
      p.x = s_.centre_x.value_or(s_.width / 2.0) + a * std::cos(roll) - b * std::sin(roll);
      p.y = s_.height / 2.0 + a * std::sin(roll) + b * std::cos(roll);
    }
    return shadows;
  }

  void add_chords(const Sphere& shadow, double v, float* row) const {
    const auto room =
        static_cast<float>(shadow.radius * shadow.radius - (v - shadow.y) * (v - shadow.y));
    if (room <= 0) return;
    const auto middle = static_cast<float>(shadow.x - 0.5);
    const auto factor = static_cast<float>(2 * shadow.attenuation);
    const int end = std::min(s_.width, static_cast<int>(middle + std::sqrt(room)) + 1);
    for (int x = std::max(0, static_cast<int>(middle - std::sqrt(room))); x < end; ++x) {
      const float across = static_cast<float>(x) - middle;
      row[x] += factor * std::sqrt(std::max(room - across * across, 0.0F));
    }
  }

  const ScanSimulation& s_;
  std::vector<Sphere> spheres_;
  std::vector<float> open_beam_;
  std::vector<float> stripes_;
};

struct Series {
  Camera::Kind kind;
  const char* folder;
  const char* dataset;
  std::vector<double> angles;
};

Files write_dxchange(const runtime::Engine& engine, const ScanSimulation& s, const Camera& camera,
                     const std::vector<Series>& all, const std::string& description) {
  Files files;
  const OutputFile& file = files.emplace_back(s.output);
  std::vector<std::uint64_t> offsets;
  {
    io::Hdf5Writer writer(file);
    writer.add_text("/implements", "exchange");
    writer.add_group("/exchange", "");
    writer.add_text("/exchange/title", description);
    writer.add_numbers("/exchange/theta", camera.angles, "degrees");
    for (const Series& series : all)
      offsets.push_back(
          writer.reserve(series.dataset, io::PixelType::uint16,
                         {static_cast<int>(series.angles.size()), s.height, s.width}));
    writer.close();
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    engine.parallel_for(all[i].angles.size(), [&](std::size_t frame) {
      const std::vector<std::uint16_t> pixels = camera.expose(all[i].kind, frame);
      file.write_at(offsets[i] + frame * std::span(pixels).size_bytes(),
                    std::as_bytes(std::span(pixels)));
    });
  }
  return files;
}

template <class Make>
void write_stack(const runtime::Engine& engine, const io::StackName& name,
                 const io::StackHeader& header, Files& files, const Make& make) {
  io::StackWriter writer(name, header);
  engine.parallel_for(header.values.size(), [&](std::size_t i) {
    const auto pixels = make(i);
    writer.write(static_cast<int>(i), std::as_bytes(std::span(pixels)));
  });
  files.splice(files.end(), writer.finish());
}

void check(const ScanSimulation& s, const RunOptions& run) {
  refuse_if(s.output.empty(), "no output is named; give one with `output`");
  if (!s.output.ends_with('/') && io::extension_of(s.output) != "h5")
    fail_input("`output` is '{}'; expected a .h5 file, or a folder with a slash", s.output);
  check_ranges_of(s);
  check_range("`centre_x`", s.centre_x, 0, s.width);
  refuse_if(!run.report.empty() || !run.trace.empty() || !run.preview.empty(),
            "a simulated scan has no report, trace or preview");
}

}  // namespace
}  // namespace scan

void simulate_scan(Runtime& runtime, const ScanSimulation& s, const RunOptions& run) {
  using Kind = scan::Camera::Kind;
  const Cancellation cancellation(run);
  scan::check(s, run);
  const runtime::Engine& engine = runtime.engine();
  // The open beam, and for each core a frame of counts or a slice of the truth.
  const double pixels = 1.0 * s.width * s.height;
  const double per_core = std::max(2 * pixels, s.truth.empty() ? 0 : 4.0 * s.width * s.width);
  engine.require_memory(4 * pixels + per_core * engine.host().usable_cores, "simulating this scan");
  const scan::Camera camera(s);
  const std::string description = fmt::format(
      "Asterism {} simulate scan: seed {}, centre {}, lamino angle {}, roll {}", version(), s.seed,
      s.centre_x.value_or(s.width / 2.0), s.lamino_angle, s.roll_angle);
  const std::vector<double> at_rest(scan::reference_frames);
  const std::vector<scan::Series> all = {
      {Kind::view, "projections/", "/exchange/data", camera.angles},
      {Kind::flat, "flats/", "/exchange/data_white", at_rest},
      {Kind::dark, "darks/", "/exchange/data_dark", at_rest}};

  const OutputKind kind{"a simulated scan", {"Asterism simulate scan:"}};
  const std::string key = runtime::RunFingerprint()
                              .add("scan", description)
                              .add("size", fmt::format("{} {} {}", s.width, s.height, s.views))
                              .add("range", s.overall_angle)
                              .series_key();
  const auto name_frames = [&](const scan::Series& series) {
    return io::StackName("`output`", s.output + series.folder + "frame-%05d.tif",
                         {0, static_cast<int>(series.angles.size())}, kind, key);
  };
  const io::StackName truth("`truth`", s.truth, {0, s.height}, kind, key);
  OutputPlan plan = truth.plan;
  if (!s.output.ends_with('/')) plan.files.push_back({s.output, &kind});
  for (const scan::Series& series : all) {
    if (s.output.ends_with('/')) plan.add(name_frames(series).plan);
  }
  const std::vector<std::filesystem::path> removals = check_outputs(plan, {}, run.overwrite);

  scan::Files files;
  if (s.output.ends_with('/')) {
    for (const scan::Series& series : all) {
      const io::StackHeader header{.width = s.width,
                                   .height = s.height,
                                   .type = io::PixelType::uint16,
                                   .parameter = "angle",
                                   .values = series.angles,
                                   .description = description};
      scan::write_stack(engine, name_frames(series), header, files,
                        [&](std::size_t i) { return camera.expose(series.kind, i); });
    }
  } else {
    files = scan::write_dxchange(engine, s, camera, all, description);
  }
  if (!s.truth.empty()) {
    io::StackHeader header{.width = s.width,
                           .height = s.width,
                           .parameter = "z",
                           .unit = "1/pixel",
                           .description = description};
    for (int row = 0; row < s.height; ++row) header.values.push_back(row - (s.height - 1) / 2.0);
    scan::write_stack(engine, truth, header, files,
                      [&](std::size_t i) { return camera.slice(header.values[i]); });
  }
  commit_outputs(files, removals);
  log(run, LogLevel::info, "wrote {} with {} views of {} x {}", s.output, s.views, s.width,
      s.height);
}

}  // namespace asterism
