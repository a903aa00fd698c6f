#include "operations/integrate/curves/nexus.hpp"

#include <climits>
#include <map>
#include <numeric>

#include "io/core/text.hpp"
#include "io/hdf5/hdf5_appender.hpp"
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
  for (int number = 1; const Geometry& geometry : problem.geometries) {
    const std::string note = process + (number == 1 ? "/poni" : fmt::format("/poni_{}", number));
    writer.add_group(note, "NXnote");
    writer.add_text(note + "/type", "text/plain");
    writer.add_text(note + "/data", io::format_poni(geometry.poni));
    ++number;
  }
  writer.add_group(results, "NXdata");
  writer.add_attribute(results, "signal", {"data"});
}

/// One of the arrays that have a value for each bin of each curve.
struct BinArray {
  const char* name;
  io::PixelType type;
  std::vector<double> Curves::*values;
};

// A reader of a growing file that finds a curve in the last of these finds it in all.
constexpr std::array<BinArray, 6> bin_arrays = {
    {{"/sum_signal", io::PixelType::float64, &Curves::signals},
     {"/sum_normalization", io::PixelType::float64, &Curves::normalisations},
     {"/sum_variance", io::PixelType::float64, &Curves::variances},
     {"/count", io::PixelType::float64, &Curves::counts},
     {"/data_errors", io::PixelType::float32, &Curves::errors},
     {"/data", io::PixelType::float32, &Curves::intensities}}};

// `curves` is the shape of the axes before the bins. `add` makes an array of the whole shape.
void add_bin_arrays(io::Hdf5Writer& writer, const Problem& problem, std::vector<int> curves,
                    const std::function<void(const BinArray&, const std::vector<int>&)>& add) {
  const Axes& axes = problem.axes;
  std::vector<std::string> names(curves.size(), ".");
  if (axes.chi) {
    curves.push_back(axes.chi->bins);
    names.emplace_back("chi");
    writer.add_numbers(results + "/chi", centres_of(*axes.chi), "degrees");
  }
  curves.push_back(axes.radial.bins);
  names.emplace_back("radial");
  writer.add_numbers(results + "/radial", centres_of(axes.radial),
                     std::string(problem.unit.symbol));
  writer.add_attribute(results + "/radial", "long_name", {std::string(problem.unit.name)});
  writer.add_attribute(results, "axes", names);
  for (const BinArray& array : bin_arrays) add(array, curves);
  writer.add_attribute(results + "/data", "interpretation", {axes.chi ? "image" : "spectrum"});
}

// Of each frame, in Å.
std::vector<double> list_wavelengths(const Problem& problem) {
  std::vector<double> all;
  for (const Geometry& geometry : problem.geometries) {
    const std::vector<double>& own = problem.inputs[geometry.input].wavelengths;
    for (int frame = geometry.frames.first; frame < geometry.frames.end(); ++frame) {
      all.push_back(1e10 * (own.empty() ? geometry.poni.wavelength.value_or(NAN)
                                        : own[static_cast<std::size_t>(frame)]));
    }
  }
  return all;
}

/// The file for curves whose number is known. It has room for all, which are written past HDF5.
class ReservedCurves final : public NexusCurves {
 public:
  ReservedCurves(runtime::Run& run, const Problem& problem)
      : run_(run), file_(files_.emplace_back(problem.outputs.files.front().path)) {
    io::Hdf5Writer writer(file_);
    add_groups(writer, problem);
    writer.add_numbers(process + "/normalization_factors", problem.factors, "");
    writer.add_numbers(process + "/wavelengths", list_wavelengths(problem), "angstrom");
    const std::vector<int>& mesh = problem.inputs.front().source.mesh;
    const int count = problem.groups.curves();
    const bool is_mesh = std::reduce(mesh.begin(), mesh.end(), 1, std::multiplies()) == count &&
                         !mesh.empty() && !problem.options.sum;
    add_bin_arrays(writer, problem, is_mesh ? mesh : std::vector{count},
                   [&](const BinArray& array, const std::vector<int>& shape) {
                     starts_.push_back(writer.reserve(results + array.name, array.type, shape));
                   });
    std::vector<std::int32_t> numbers;
    const std::uint64_t place = add_sources(
        writer, problem, mesh.empty() || problem.is_merged() ? std::vector{problem.frames()} : mesh,
        numbers);
    writer.close();
    file_.write_at(place, std::as_bytes(std::span(numbers)));
  }

  void write(std::size_t first_cell, const Curves& curves) override {
    for (std::size_t i = 0; const BinArray& array : bin_arrays) {
      const std::vector<double>& values = curves.*array.values;
      const auto put = [&, start = starts_[i++]](const auto& typed) {
        file_.write_at(start + first_cell * sizeof(typed[0]), std::as_bytes(std::span(typed)));
      };
      is_float32(array) ? put(std::vector<float>(values.begin(), values.end())) : put(values);
    }
  }

  void finish() override { run_.adopt(std::move(files_)); }

 private:
  static bool is_float32(const BinArray& array) { return array.type == io::PixelType::float32; }

  // The input of each frame. Returns where the frames' numbers in their inputs belong in the file.
  static std::uint64_t add_sources(io::Hdf5Writer& writer, const Problem& problem,
                                   const std::vector<int>& shape,
                                   std::vector<std::int32_t>& numbers) {
    std::map<const io::Origin*, std::string> names;
    std::vector<const char*> files;
    for (int frame = 0; frame < problem.frames(); ++frame) {
      const auto [origin, number] = origin_of(problem, frame);
      const auto [name, is_new] = names.try_emplace(origin);
      if (is_new) name->second = io::as_utf8(origin->name());
      files.push_back(name->second.c_str());
      numbers.push_back(number);
    }
    writer.add_texts(results + "/source_file", files, shape);
    return writer.reserve(results + "/source_frame", io::PixelType::int32, shape);
  }

  runtime::Run& run_;
  std::list<OutputFile> files_;
  const OutputFile& file_;
  /// Where each of the `bin_arrays` starts.
  std::vector<std::uint64_t> starts_;
};

/// The file of a followed scan, which gains the curves of each arrival.
class GrowingCurves final : public NexusCurves {
 public:
  GrowingCurves(runtime::Run& run, const Problem& problem) : run_(run), problem_(problem) {
    const OutputFile& file = unpublished_.emplace_back(problem.outputs.files.front().path);
    io::Hdf5Writer writer(file, true);
    add_groups(writer, problem);
    using enum io::PixelType;
    writer.add_list(process + "/normalization_factors", float64, {});
    writer.add_list(process + "/wavelengths", float64, {});
    writer.add_attribute(process + "/wavelengths", "units", {"angstrom"});
    add_bin_arrays(writer, problem, {0}, [&](const BinArray& array, const std::vector<int>& shape) {
      writer.add_list(results + array.name, array.type, {shape.begin() + 1, shape.end()});
    });
    writer.add_list_of_texts(results + "/source_file",
                             problem.options.frames.inputs.front().name.size() + NAME_MAX + 1);
    writer.add_list(results + "/source_frame", int32, {});
    writer.close();
    appender_.emplace(file);
  }

  void write(std::size_t first_cell, const Curves& curves) override {
    const std::lock_guard lock(mutex_);
    for (const BinArray& array : bin_arrays) {
      std::vector<double>& all = arrived_.*array.values;
      all.resize(problem_.factors.size() * problem_.axes.bins());
      std::ranges::copy(curves.*array.values, all.data() + first_cell);
    }
  }

  void publish() override {
    io::Hdf5Appender& file = appender_.value();
    const int first = problem_.follower->taken_before();
    std::vector<std::string> names;
    std::vector<double> numbers;
    for (int frame = 0; frame < problem_.frames(); ++frame) {
      const auto [origin, number] = origin_of(problem_, frame);
      names.push_back(io::as_utf8(origin->name()));
      numbers.push_back(number);
    }
    file.write(process + "/normalization_factors", first, problem_.factors);
    file.write(process + "/wavelengths", first, list_wavelengths(problem_));
    file.write(results + "/source_file", first, names);
    file.write(results + "/source_frame", first, numbers);
    for (const BinArray& array : bin_arrays)
      file.write(results + array.name, first, arrived_.*array.values);
    if (!unpublished_.empty()) run_.publish(unpublished_);
    unpublished_.clear();
  }

  void finish() override { appender_.value().close(); }

 private:
  runtime::Run& run_;
  const Problem& problem_;
  std::list<OutputFile> unpublished_;
  std::optional<io::Hdf5Appender> appender_;
  std::mutex mutex_;
  Curves arrived_;
};

}  // namespace

std::unique_ptr<NexusCurves> make_nexus_curves(runtime::Run& run, const Problem& problem) {
  if (!io::is_hdf5_name(problem.options.output)) return nullptr;
  if (problem.options.follow) return std::make_unique<GrowingCurves>(run, problem);
  return std::make_unique<ReservedCurves>(run, problem);
}

}  // namespace asterism::integrate
