#include "integrate/nexus.hpp"

#include <fmt/format.h>

#include "integrate/axes.hpp"
#include "integrate/settings.hpp"
#include "io/hdf5_writer.hpp"

namespace asterism::integrate {
namespace {

const std::string process = "/entry_0000/integrate";
const std::string results = process + "/results";

void add_groups(io::Hdf5Writer& writer, const Demand& demand) {
  writer.add_attribute("/", "default", {"entry_0000"});
  writer.add_attribute("/", "asterism_format", {"1"});
  writer.add_group("/entry_0000", "NXentry");
  writer.add_attribute("/entry_0000", "default", {"integrate"});
  writer.add_text("/entry_0000/title", describe_method(demand));
  writer.add_group(process, "NXprocess");
  writer.add_attribute(process, "default", {"results"});
  writer.add_text(process + "/program", "Asterism");
  writer.add_text(process + "/version", std::string(version()));
  writer.add_group(process + "/configuration", "NXnote");
  writer.add_text(process + "/configuration/type", "text/json");
  writer.add_text(process + "/configuration/data", format_settings(demand));
  writer.add_group(process + "/poni", "NXnote");
  writer.add_text(process + "/poni/type", "text/plain");
  writer.add_text(process + "/poni/data", format_poni(demand.poni));
  writer.add_numbers(process + "/normalization_factors", demand.factors, "");
  writer.add_group(results, "NXdata");
  writer.add_attribute(results, "signal", {"data"});
}

}  // namespace

NexusPatterns::NexusPatterns(const runtime::OutputFile& file, const Demand& demand) : file_(file) {
  const Layout& layout = demand.layout;
  io::Hdf5Writer writer(file);
  add_groups(writer, demand);
  std::vector shape = {demand.source.count, layout.radial.bins};
  std::vector<std::string> axes = {".", "radial"};
  writer.add_numbers(results + "/radial", centres_of(layout.radial),
                     std::string(demand.unit.symbol));
  writer.add_attribute(results + "/radial", "long_name", {std::string(demand.unit.name)});
  if (layout.chi) {
    shape.insert(shape.begin() + 1, layout.chi->bins);
    axes.insert(axes.begin() + 1, "chi");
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
  writer.close();
}

void NexusPatterns::write(std::size_t first_cell, const Patterns& patterns) const {
  const auto put = [&](std::uint64_t start, const auto& values) {
    file_.write_at(start + first_cell * sizeof(values[0]), std::as_bytes(std::span(values)));
  };
  put(intensities_, std::vector<float>(patterns.intensities.begin(), patterns.intensities.end()));
  put(errors_, std::vector<float>(patterns.errors.begin(), patterns.errors.end()));
  put(signals_, patterns.signals);
  put(normalisations_, patterns.normalisations);
  put(variances_, patterns.variances);
  put(counts_, patterns.counts);
}

}  // namespace asterism::integrate
