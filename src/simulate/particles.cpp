#include "asterism/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/files/output_plan.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "base/maths/random.hpp"
#include "base/numbers_text.hpp"
#include "base/options.hpp"
#include "io/core/text.hpp"
#include "io/images/mrc.hpp"
#include "io/plots/png.hpp"
#include "runtime/run/engine.hpp"
#include "simulate/phantom.hpp"

namespace asterism {
namespace simulate {
namespace {

void check(const ParticleSimulation& s) {
  if (io::extension_of(s.output) != "star")
    fail_input("`output` is '{}'; expected a .star file", s.output.string());
  check_ranges_of(s);
  if (!(s.max_shift >= 0 && s.max_shift <= s.box / 2.0)) {
    fail_input("`max_shift` is {}; expected 0 to half the box", s.max_shift);
  }
  if (!(s.noise >= 0 && s.noise <= 1e6)) fail_input("`noise` is {}; expected 0 to 1e6", s.noise);
  refuse_if(s.output.filename().string().find_first_of("\"\n") != std::string::npos,
            "a STAR file cannot name stacks with a quote or a line break in their name");
}

/// The particles of a simulation, each of which follows from its number and the seed.
class Simulator {
 public:
  explicit Simulator(const ParticleSimulation& simulation)
      : s_(simulation),
        optics_{.pixel_size = s_.pixel_size,
                .box = s_.box,
                .kilovolts = 300,
                .cs_millimetres = 2.7,
                .amplitude_contrast = 0.1},
        phantom_(s_.box),
        phases_(optics_, s_.box, s_.ctf),
        stack_count_(s_.count <= 10000 ? 1 : 32),
        per_stack_(divide_up(s_.count, stack_count_)) {
    std::vector<float> pixels(image_size());
    PhantomRenderer(phantom_, phases_).project(particle(0), pixels);
    noise_ = static_cast<float>(s_.noise) * io::statistics_of(pixels).deviation;
  }

  [[nodiscard]] const Phantom& phantom() const { return phantom_; }
  [[nodiscard]] int stack_count() const { return stack_count_; }

  [[nodiscard]] std::filesystem::path beside_output(const std::string& ending) const {
    return std::filesystem::path(s_.output).replace_extension() += ending;
  }

  [[nodiscard]] std::filesystem::path stack_path(int stack) const {
    return beside_output(stack_count_ == 1 ? ".mrcs" : fmt::format("_{:02}.mrcs", stack + 1));
  }

  void write_stacks(const runtime::Engine& engine, const std::string& description,
                    const RunOptions& run, std::list<OutputFile>& files) const {
    std::vector<const OutputFile*> stacks;
    std::size_t header_bytes = 0;
    for (int stack = 0; stack < stack_count_; ++stack) {
      const auto header = io::format_mrc_header({{s_.box, s_.box, images_in(stack)},
                                                 false,
                                                 {s_.pixel_size, s_.pixel_size, s_.pixel_size},
                                                 {},
                                                 description});
      stacks.push_back(&files.emplace_back(stack_path(stack)));
      stacks.back()->write_at(0, header);
      header_bytes = header.size();
    }

    // Neighbouring pieces go to different stacks, because writes to one file take turns.
    constexpr int piece = 16;
    constexpr int pieces_per_report = 256;
    const int pieces = stack_count_ * divide_up(per_stack_, piece);
    const auto total = static_cast<std::uint64_t>(s_.count);
    for (int done = 0; done < pieces; done += pieces_per_report) {
      if (run.progress)
        run.progress({total * static_cast<std::uint64_t>(done) / static_cast<std::uint64_t>(pieces),
                      total, "images"});
      engine.parallel_for(static_cast<std::size_t>(std::min(pieces_per_report, pieces - done)),
                          [&](std::size_t i) {
                            const int stack = (done + static_cast<int>(i)) % stack_count_;
                            const int first = (done + static_cast<int>(i)) / stack_count_ * piece;
                            write_images(*stacks[static_cast<std::size_t>(stack)], header_bytes,
                                         stack, first, std::min(first + piece, images_in(stack)));
                          });
    }
    if (run.progress) run.progress({total, total, "images"});
  }

  [[nodiscard]] std::string star_file() const {
    std::string text = fmt::format(
        "# version "
        "30001\n\ndata_optics\n\nloop_\n_rlnOpticsGroupName\n_rlnOpticsGroup\n_rlnVoltage\n"
        "_rlnSphericalAberration\n_rlnAmplitudeContrast\n_rlnImagePixelSize\n_rlnImageSize\n"
        "_rlnImageDimensionality\nopticsGroup1 1 {} {} {} {} {} 2\n\n# version 30001\n\n"
        "data_particles\n\nloop_\n_rlnImageName\n_rlnOpticsGroup\n_rlnRandomSubset\n_rlnAngleRot\n"
        "_rlnAngleTilt\n_rlnAnglePsi\n_rlnOriginXAngst\n_rlnOriginYAngst\n{}",
        optics_.kilovolts, optics_.cs_millimetres, optics_.amplitude_contrast, s_.pixel_size,
        s_.box, s_.ctf ? "_rlnDefocusU\n_rlnDefocusV\n_rlnDefocusAngle\n" : "");
    for (int i = 0; i < s_.count; ++i) {
      const io::ParticleImage p = particle(i);
      const std::string stack = stack_path(i / per_stack_).filename();
      text += fmt::format("{0}{1:06}@{2}{0} 1 {3} {4:.4f} {5:.4f} {6:.4f} {7:.6f} {8:.6f}",
                          stack.find_first_of(" \t") != std::string::npos ? "\"" : "",
                          i % per_stack_ + 1, stack, i % 2 + 1, p.rot, p.tilt, p.psi,
                          p.shift_x * s_.pixel_size, p.shift_y * s_.pixel_size);
      if (s_.ctf)
        text += fmt::format(" {:.3f} {:.3f} {:.4f}", p.defocus_u, p.defocus_v, p.defocus_angle);
      text += '\n';
    }
    return text;
  }

 private:
  [[nodiscard]] std::size_t image_size() const {
    return static_cast<std::size_t>(s_.box) * static_cast<std::size_t>(s_.box);
  }

  [[nodiscard]] int images_in(int stack) const {
    return std::min(per_stack_, s_.count - stack * per_stack_);
  }

  void write_images(const OutputFile& file, std::size_t header_bytes, int stack, int first,
                    int end) const {
    PhantomRenderer renderer(phantom_, phases_);
    std::vector<float> pixels(image_size());
    for (int image = first; image < end; ++image) {
      const int number = stack * per_stack_ + image;
      renderer.project(particle(number), pixels);
      Random random(~s_.seed, static_cast<std::uint64_t>(number));
      for (float& pixel : pixels) pixel += noise_ * random.noise();
      file.write_at(header_bytes + static_cast<std::size_t>(image) * pixels.size() * sizeof(float),
                    std::as_bytes(std::span(pixels)));
    }
  }

  [[nodiscard]] io::ParticleImage particle(int number) const {
    Random random(s_.seed, static_cast<std::uint64_t>(number));
    io::ParticleImage p;
    p.rot = random.between(-180, 180);
    p.tilt = std::round(1e4 * std::acos(random.between(-1, 1)) / radians_per_degree) / 1e4;
    p.psi = random.between(-180, 180);
    p.shift_x = static_cast<float>(random.between(-s_.max_shift, s_.max_shift));
    p.shift_y = static_cast<float>(random.between(-s_.max_shift, s_.max_shift));
    // The CTF spreads detail at Nyquist over defocus * wavelength / (2 * pixel size), which has to
    // stay within the box.
    const double highest = std::min(25000.0, 0.5 * s_.box * std::pow(s_.pixel_size, 2) /
                                                 cryo::electron_wavelength(optics_.kilovolts));
    p.defocus_u = static_cast<float>(random.between(0.4 * highest, highest));
    p.defocus_v = static_cast<float>(p.defocus_u * random.between(0.9, 1));
    p.defocus_angle = static_cast<float>(random.between(0, 180));
    return p;
  }

  const ParticleSimulation& s_;
  io::OpticsGroup optics_;
  Phantom phantom_;
  cryo::OpticsPhases phases_;
  int stack_count_;
  int per_stack_;
  float noise_ = 0;
};

}  // namespace
}  // namespace simulate

void simulate_particles(Runtime& runtime, const ParticleSimulation& simulation,
                        const RunOptions& run) {
  const Cancellation cancellation(run);
  simulate::check(simulation);
  if (!run.report.empty() || !run.trace.empty())
    fail_input("a simulation runs no tasks to report or trace");
  runtime.engine().require_memory(
      std::pow(simulation.box, 3) * sizeof(float) + 150.0 * simulation.count, "this simulation");
  const simulate::Simulator simulator(simulation);
  const std::filesystem::path truth_path = simulator.beside_output("_truth.mrc");
  const OutputKind kind{"simulated particles", {"Asterism simulate particles:"}};
  OutputPlan plan{{{simulation.output}, {truth_path, &kind, false}, {run.preview}}};
  for (int stack = 0; stack < simulator.stack_count(); ++stack)
    plan.files.push_back({simulator.stack_path(stack), &kind, false});
  check_outputs(plan, {}, run.overwrite);
  const std::string description = fmt::format("Asterism {} simulate particles: seed {}, noise {}",
                                              version(), simulation.seed, simulation.noise);

  std::list<OutputFile> files;
  simulator.write_stacks(runtime.engine(), description, run, files);
  const io::Map truth = simulator.phantom().map(simulation.pixel_size);
  io::write_map(files.emplace_back(truth_path), io::ImageFormat::mrc, truth, description);
  if (!run.preview.empty())
    files.emplace_back(run.preview).write(io::draw(io::central_sections(truth)));
  files.emplace_back(simulation.output).write(simulator.star_file());
  commit_outputs(files, {});
  log(run, LogLevel::info, "wrote {} with {} of {}^2, and the phantom {}",
      simulation.output.string(), counted(simulation.count, "image"), simulation.box,
      truth_path.string());
}

}  // namespace asterism
