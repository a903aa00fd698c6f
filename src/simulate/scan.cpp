#include "asterism/simulate.hpp"

#include <cmath>

#include "base/cancellation.hpp"
#include "base/log.hpp"
#include "base/maths/random.hpp"
#include "base/numbers_text.hpp"
#include "base/options.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "io/stacks/stack_writer.hpp"
#include "runtime/run/engine.hpp"
#include "runtime/run/fingerprint.hpp"
#include "simulate/spheres.hpp"

namespace asterism {
namespace scan {
namespace {

using Files = std::list<OutputFile>;

constexpr int reference_frames = 10;
constexpr float dark_level = 100;

class Camera {
 public:
  enum class Kind { view, flat, dark };

  explicit Camera(const ScanSimulation& s) : phantom(s), s_(s) {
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
  }

  [[nodiscard]] std::vector<std::uint16_t> expose(Kind kind, std::size_t frame) const {
    const auto width = static_cast<std::size_t>(s_.width);
    std::vector<std::uint16_t> pixels(open_beam_.size());
    Random random(s_.seed, 1 + 3 * frame + static_cast<std::size_t>(kind));
    const std::vector<float> lines =
        kind == Kind::view ? phantom.line_integrals(frame) : std::vector<float>();
    for (std::size_t y = 0; y < static_cast<std::size_t>(s_.height); ++y) {
      for (std::size_t x = 0; x < width; ++x) {
        float counts = kind == Kind::dark ? 0 : open_beam_[y * width + x];
        if (kind == Kind::view)
          counts *= std::max(stripes_[x], 0.0F) * std::exp(-lines[y * width + x]);
        if (s_.noise) counts += std::sqrt(counts + 4) * random.noise();
        pixels[y * width + x] =
            static_cast<std::uint16_t>(std::clamp(counts + dark_level + 0.5F, 0.0F, 65535.0F));
      }
    }
    return pixels;
  }

  SpherePhantom phantom;

 private:
  const ScanSimulation& s_;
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
    writer.add_numbers("/exchange/theta", camera.phantom.angles, "degrees");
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
  const double per_core = std::max(6 * pixels, s.truth.empty() ? 0 : 4.0 * s.width * s.width);
  engine.require_memory(4 * pixels + per_core * engine.host().usable_cores, "simulating this scan");
  const scan::Camera camera(s);
  std::string description = fmt::format(
      "Asterism {} simulate scan: seed {}, centre {}, lamino angle {}, roll {}", version(), s.seed,
      s.centre_x.value_or(s.width / 2.0), s.lamino_angle, s.roll_angle);
  if (s.source_origin && s.origin_detector) {
    description += fmt::format(", {}, detector pixels of {}, source at {}, detector at {}",
                               s.beam == BeamShape::fan ? "fanflat" : "cone", s.detector_width,
                               *s.source_origin, *s.origin_detector);
  }
  const std::vector<double> at_rest(scan::reference_frames);
  const std::vector<scan::Series> all = {
      {Kind::view, "projections/", "/exchange/data", camera.phantom.angles},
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
                           .unit = s.detector_width == 1 ? "1/pixel" : "",
                           .description = description};
    // The rows of a stack of fans are not magnified.
    const double step = s.beam == BeamShape::fan ? s.detector_width / camera.phantom.voxel_size : 1;
    for (int row = 0; row < s.height; ++row)
      header.values.push_back(step * (row - (s.height - 1) / 2.0));
    scan::write_stack(engine, truth, header, files,
                      [&](std::size_t i) { return camera.phantom.slice(header.values[i]); });
  }
  commit_outputs(files, removals);
  log(run, LogLevel::info, "wrote {} with {} of {} x {}", s.output, counted(s.views, "view"),
      s.width, s.height);
}

}  // namespace asterism
