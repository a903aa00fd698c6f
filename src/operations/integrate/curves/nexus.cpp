#include "operations/integrate/curves/curves.hpp"

#include <map>

#include "io/core/text.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "operations/integrate/curves/labels.hpp"

namespace asterism::integrate {
namespace {

const std::string process = "/entry_0000/integrate";
const std::string results = process + "/results";

void add_groups(io::Hdf5Writer& writer, const Problem& problem) {
  writer.add_attribute("/", "default", {"entry_0000"});
  writer.add_attribute("/", "asterism_format", {"2"});
  writer.add_group("/entry_0000", "NXentry");
  writer.add_attribute("/entry_0000", "default", {"integrate"});
  writer.add_text("/entry_0000/title", describe_method(problem));
  writer.add_group(process, "NXprocess");
  writer.add_attribute(process, "default", {"results"});
  writer.add_text(process + "/program", "Asterism");
  writer.add_text(process + "/version", std::string(version()));
  writer.add_group(process + "/configuration", "NXnote");
  writer.add_text(process + "/configuration/type", "text/json");
  writer.add_text(process + "/configuration/data", format_settings(problem));
  writer.add_group(process + "/poni", "NXnote");
  writer.add_text(process + "/poni/type", "text/plain");
  writer.add_text(process + "/poni/data", io::format_poni(problem.poni));
  writer.add_numbers(process + "/normalization_factors", problem.factors, "");
  writer.add_group(results, "NXdata");
  writer.add_attribute(results, "signal", {"data"});
}

// The input of each frame. Returns where the frames' numbers in their inputs belong in the file.
std::uint64_t add_sources(io::Hdf5Writer& writer, const frames::Source& source,
                          const std::vector<int>& shape, std::vector<std::int32_t>& numbers) {
  std::map<const io::Origin*, std::string> names;
  std::vector<const char*> files;
  for (int frame = source.first; frame < source.first + source.count; ++frame) {
    const io::Origin& origin = source.frames->about.origin_of(frame);
    const auto [name, is_new] = names.try_emplace(&origin);
    if (is_new) name->second = io::as_utf8(origin.name());
    files.push_back(name->second.c_str());
    numbers.push_back(origin.number_of(frame));
  }
  writer.add_texts(results + "/source_file", files, shape);
  return writer.reserve(results + "/source_frame", io::PixelType::int32, shape);
}

}  // namespace

NexusCurves::NexusCurves(const OutputFile& file, const Problem& problem) : file_(file) {
  const Layout& layout = problem.layout;
  io::Hdf5Writer writer(file);
  add_groups(writer, problem);
  const frames::Source& source = problem.source;
  const std::vector<int> frames = source.mesh.empty() ? std::vector{source.count} : source.mesh;
  std::vector<int> shape = problem.options.sum ? std::vector{1} : frames;
  std::vector<std::string> axes(shape.size(), ".");
  shape.push_back(layout.radial.bins);
  axes.emplace_back("radial");
  writer.add_numbers(results + "/radial", centres_of(layout.radial),
                     std::string(problem.unit.symbol));
  writer.add_attribute(results + "/radial", "long_name", {std::string(problem.unit.name)});
  if (layout.chi) {
    shape.insert(shape.end() - 1, layout.chi->bins);
    axes.insert(axes.end() - 1, "chi");
    writer.add_numbers(results + "/chi", centres_of(*layout.chi), "degrees");
  }
  writer.add_attribute(results, "axes", axes);
  using enum io::PixelType;
  intensities_ = writer.reserve(results + "/data", float32, shape);
  writer.add_attribute(results + "/data", "interpretation", {layout.chi ? "image" : "spectrum"});
  errors_ = writer.reserve(results + "/data_errors", float32, shape);
  signals_ = writer.reserve(results + "/sum_signal", float64, shape);
  normalisations_ = writer.reserve(results + "/sum_normalization", float64, shape);
  variances_ = writer.reserve(results + "/sum_variance", float64, shape);
  counts_ = writer.reserve(results + "/count", float64, shape);
  std::vector<std::int32_t> numbers;
  const std::uint64_t place = add_sources(writer, source, frames, numbers);
  writer.close();
  file.write_at(place, std::as_bytes(std::span(numbers)));
}

void NexusCurves::write(std::size_t first_cell, const Curves& curves) const {
  const auto put = [&](std::uint64_t start, const auto& values) {
    file_.write_at(start + first_cell * sizeof(values[0]), std::as_bytes(std::span(values)));
  };
  put(intensities_, std::vector<float>(curves.intensities.begin(), curves.intensities.end()));
  put(errors_, std::vector<float>(curves.errors.begin(), curves.errors.end()));
  put(signals_, curves.signals);
  put(normalisations_, curves.normalisations);
  put(variances_, curves.variances);
  put(counts_, curves.counts);
}

}  // namespace asterism::integrate
