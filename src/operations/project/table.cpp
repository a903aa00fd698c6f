// The table of particles that goes with the new images.

#include <fmt/ranges.h>

#include "io/particles/star_writer.hpp"
#include "operations/project/problem.hpp"

namespace asterism::project {
namespace {

/// One row of a table that is made here, with its labels.
struct LabelledRow {
  template <class T>
  void add(std::string_view label, const T& value) {
    labels.emplace_back(label);
    fmt::format_to(std::back_inserter(text), "{}{}", text.empty() ? "" : " ", value);
  }

  std::vector<std::string> labels;
  std::string text;
};

template <class Rows, class Describe>
void write_loop(std::string_view block, const Rows& rows, const Describe& describe,
                const io::TextWriter& write) {
  for (std::size_t number = 1; const auto& source : rows) {
    LabelledRow row;
    describe(source, number, row);
    if (number++ == 1) write(io::format_star_labels(block, row.labels));
    write(row.text + '\n');
  }
}

void describe_optics(const ParticleSlices& particles, const io::OpticsGroup& optics,
                     std::size_t number, LabelledRow& row) {
  row.add("rlnOpticsGroup", number);
  row.add("rlnOpticsGroupName", fmt::format("opticsGroup{}", number));
  row.add("rlnImagePixelSize", optics.pixel_size);
  row.add("rlnImageSize", particles.box);
  row.add("rlnImageDimensionality", 2);
  for (std::size_t i = 0; i < optics.magnification.size(); ++i)
    row.add(fmt::format("rlnMagMat{}{}", i / 2, i % 2), optics.magnification[i]);
  if (!particles.has_ctf) return;
  row.add("rlnVoltage", optics.kilovolts);
  row.add("rlnSphericalAberration", optics.cs_millimetres);
  row.add("rlnAmplitudeContrast", optics.amplitude_contrast);
  row.add("rlnCtfDataArePhaseFlipped", optics.phase_flipped ? 1 : 0);
  row.add("rlnCtfDataAreCtfPremultiplied", optics.premultiplied ? 1 : 0);
  row.add("rlnOddZernike", fmt::format("[{}]", fmt::join(cryo::odd_coefficients(optics), ",")));
  row.add("rlnEvenZernike", fmt::format("[{}]", fmt::join(optics.even_zernike, ",")));
}

void describe_particle(const Problem& problem, const io::ParticleImage& image, std::size_t number,
                       LabelledRow& row) {
  const cryo::Dataset& data = problem.particles.data;
  const auto name = [](std::size_t index, const std::filesystem::path& stack) {
    return io::as_star_value(fmt::format("{:06}@{}", index, stack.string()));
  };
  const auto pixel_size = static_cast<float>(data.set.optics[image.optics].pixel_size);
  row.add("rlnImageName", name(number, problem.stack_file));
  row.add("rlnOpticsGroup", image.optics + 1);
  row.add("rlnAngleRot", image.rot);
  row.add("rlnAngleTilt", image.tilt);
  row.add("rlnAnglePsi", image.psi);
  row.add("rlnOriginXAngst", image.shift_x * pixel_size);
  row.add("rlnOriginYAngst", image.shift_y * pixel_size);
  if (data.set.particles.front().half != 0)
    row.add("rlnRandomSubset", int{data.set.particle_of(image).half});
  if (problem.options.subtract)
    row.add("rlnImageOriginalName", name(image.image, data.stacks[image.stack].path));
  if (!problem.particles.has_ctf) return;
  row.add("rlnDefocusU", image.defocus_u);
  row.add("rlnDefocusV", image.defocus_v);
  row.add("rlnDefocusAngle", image.defocus_angle);
  row.add("rlnPhaseShift", image.phase_shift);
  row.add("rlnCtfBfactor", image.b_factor);
  row.add("rlnCtfScalefactor", image.ctf_scale);
}

// A copy of a STAR table would claim another CTF than the images have. RELION's tools expect that.
bool can_copy_table(const Problem& problem) {
  const ProjectOptions& o = problem.options;
  const io::MetadataFormat source = problem.particles.data.set.source;
  if (source != io::MetadataFormat::relion) return source == io::MetadataFormat::xmipp;
  if (o.subtract || o.peer == Peer::relion) return true;
  return o.ctf == CtfMode::off ? !problem.particles.data.set.omits_ctf : !o.phase_flipped;
}

}  // namespace

void write_table(const Problem& problem, const OutputFile& file) {
  const io::ParticleSet& set = problem.particles.data.set;
  std::string text = set.source == io::MetadataFormat::xmipp ? "# XMIPP_STAR_1 *\n" : "";
  text += fmt::format("# {}\n", problem.description);
  std::uint64_t written = 0;
  const auto flush = [&] {
    file.write_at(written, std::as_bytes(std::span(text)));
    written += text.size();
    text.clear();
  };
  const io::TextWriter write = [&](std::string_view piece) {
    if (text.append(piece).size() > std::size_t{1} << 20U) flush();
  };
  if (can_copy_table(problem)) {
    io::NewImages images{{}, problem.stack_file.string(), problem.options.subtract};
    for (const io::ParticleRecord& particle : set.particles) images.rows.push_back(particle.row);
    io::copy_with_images(io::parse_table_name(problem.options.table), images, write);
  } else {
    write_loop("optics", set.optics, std::bind_front(describe_optics, std::cref(problem.particles)),
               write);
    write_loop("particles", set.images, std::bind_front(describe_particle, std::cref(problem)),
               write);
  }
  flush();
}

}  // namespace asterism::project
