#include "operations/integrate/curves/labels.hpp"

#include <set>

#include "base/checks.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/numbered_name.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::integrate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name_field = "{name}";
const OutputKind curves_kind{"curves", {"Asterism integrate"}};

std::string pattern_of(const std::string& output) {
  return output.ends_with('/') ? output + "{name}.dat" : output;
}

bool has_name_field(const std::string& output) {
  return fs::path(pattern_of(output)).filename().string().find(name_field) != std::string::npos;
}

// Without its endings. One that is a number, as in frame.0001, tells the files of a series apart.
std::string stem_of(fs::path file) {
  if (io::is_compressed_name(file)) file = file.stem();
  const bool is_number =
      io::extension_of(file).find_first_not_of("0123456789") == std::string::npos;
  std::string stem = is_number ? file.filename() : file.stem();
  constexpr std::string_view master = "_master";
  if (stem.ends_with(master) && stem != master) stem.resize(stem.size() - master.size());
  return stem;
}

// The input's name comes last, so that a per cent sign in it stays one.
OutputPlan name_after_inputs(const Problem& problem, const io::NumberedName& numbered) {
  refuse_if(problem.options.frames.inputs.front().array.has_value(),
            "`output` has {name}, but the frames are an array, which has no name");
  OutputPlan plan;
  for (std::size_t curve = 0; curve < problem.curves(); ++curve) {
    const int frame = problem.first_frame_of(curve);
    const io::Origin& origin = problem.source.frames->about.origin_of(frame);
    const int number = origin.number_of(frame);
    std::string stem = stem_of(origin.file);
    if (origin.frames_in_input > 1 && !numbered.has_field() && !problem.options.sum)
      stem += fmt::format("_{:04}", number);
    const fs::path path = numbered.paths({number, 1}).front();
    std::string name = path.filename();
    name.replace(name.find(name_field), name_field.size(), stem);
    plan.files.push_back({path.parent_path() / name, &curves_kind, false});
  }
  std::error_code reported_on_writing;
  fs::create_directories(plan.files.front().path.parent_path(), reported_on_writing);
  return plan;
}

// Jobs that differ only in their frames may fill one pattern.
std::string series_key(runtime::Run& run, const Problem& problem) {
  runtime::RunFingerprint settings;
  settings.add("settings", format_settings(problem, Extent::any_frames))
      .add("geometry", io::format_poni(problem.poni));
  return pipeline::with_sample(settings, problem.options.frames.inputs)
      .add_files(run.inputs(), InputRecord::FileIdentity::samples)
      .series_key();
}

}  // namespace

std::vector<Span> group_frames(const IntegrateOptions& options, const frames::Source& source) {
  if (!options.sum) return {};
  if (!has_name_field(options.output)) return {{0, source.count}};
  std::vector<Span> groups;
  for (int i = 0; i < source.count; ++i) {
    const io::Origin& origin = source.frames->about.origin_of(source.first + i);
    if (i == 0 || origin.number_of(source.first + i) == 0) groups.push_back({i, 0});
    ++groups.back().count;
  }
  return groups;
}

OutputPlan plan_outputs(runtime::Run& run, const Problem& problem) {
  const IntegrateOptions& options = problem.options;
  const std::string name = pattern_of(options.output);
  if (name.empty()) return {};
  const io::NumberedName numbered(name);
  const bool is_one = !numbered.has_field() && !has_name_field(name);
  const auto curves = static_cast<int>(problem.curves());
  if (!(io::is_hdf5_name(name) && is_one)) {
    if (!std::set<std::string>{"dat", "xy", "xye", "chi"}.contains(io::extension_of(name))) {
      fail_input(
          "`output` is '{}'; expected .dat, .xy, .xye, .chi, a pattern such as curve-%04d.dat or "
          "{{name}}.dat, or one .h5",
          name);
    }
    if (options.azimuthal_bins) fail_input("`output` is '{}', but a cake needs an .h5 file", name);
    if (curves > 1 && is_one) {
      fail_input(
          "`output` is '{}', which holds one curve, but there are {} frames; use .h5, a pattern "
          "such as curve-%04d.dat or {{name}}.dat, `frames.range` or `sum`",
          name, curves);
    }
  }
  if (has_name_field(name)) return name_after_inputs(problem, numbered);
  return numbered.plan({problem.source.first, curves}, curves_kind,
                       is_one ? "" : series_key(run, problem));
}

}  // namespace asterism::integrate
