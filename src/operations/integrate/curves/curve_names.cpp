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
  for (int curve = 0; curve < problem.groups.curves(); ++curve) {
    const auto [origin, number] = origin_of(problem, problem.groups.frames_of(curve).first);
    std::string stem = stem_of(origin->file);
    // An HDF5 file that is followed may have one frame so far.
    const bool is_stack =
        origin->frames_in_input > 1 || (problem.options.follow && io::is_hdf5_name(origin->file));
    if (is_stack && !numbered.has_field() && !problem.options.sum)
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
      .add("geometry", describe_geometries(problem, -1));
  return pipeline::with_sample(settings, problem.options.frames.inputs)
      .add_files(run.inputs(), InputRecord::FileIdentity::samples)
      .series_key();
}

// The numbers of a series of files.
Span numbers_of_curves(const Problem& problem) {
  return {problem.follower ? problem.follower->before() : problem.inputs.front().source.first,
          problem.groups.curves()};
}

}  // namespace

std::pair<const io::Origin*, int> origin_of(const Problem& problem, int frame) {
  const auto [input, place] = problem.find_frame(frame);
  const int own = input->source.first + place;
  const io::Origin& origin = input->source.frames->about.origin_of(own);
  return {&origin, origin.number_of(own)};
}

CurveGroups group_frames(const Problem& problem) {
  const int frames = problem.frames();
  if (!problem.options.sum) return {frames, frames / static_cast<int>(problem.geometries.size())};
  if (problem.is_merged() || !has_name_field(problem.options.output)) return {frames, 1};
  std::vector<Span> runs;
  for (int i = 0; i < frames; ++i) {
    if (i == 0 || origin_of(problem, i).second == 0) runs.push_back({i, 0});
    ++runs.back().count;
  }
  return {frames, std::move(runs)};
}

void check_output_name(const IntegrateOptions& options, int curves) {
  const std::string name = pattern_of(options.output);
  const bool is_one = !io::NumberedName(name).has_field() && !has_name_field(name);
  if (io::is_hdf5_name(name) && is_one) return;
  if (!std::set<std::string>{"dat", "xy", "xye", "chi"}.contains(io::extension_of(name))) {
    fail_input(
        "`output` is '{}'; expected .dat, .xy, .xye, .chi, a pattern such as curve-%04d.dat or "
        "{{name}}.dat, or one .h5",
        name);
  }
  if (options.azimuthal_bins && options.radial_bins > 1) {
    fail_input(
        "`output` is '{}', but a cake needs an .h5 file; for a curve along the azimuth, set "
        "`radial_bins` to 1",
        name);
  }
  if (curves == 1 || !is_one) return;
  if (options.follow) {
    fail_input(
        "`output` is '{}', which holds one curve; `follow` needs .h5, or a pattern such as "
        "curve-%04d.dat or {{name}}.dat",
        name);
  }
  fail_input(
      "`output` is '{}', which holds one curve, but there are {} frames; use .h5, a pattern "
      "such as curve-%04d.dat or {{name}}.dat, `frames.range` or `sum`",
      name, curves);
}

OutputPlan plan_outputs(runtime::Run& run, const Problem& problem) {
  const std::string name = pattern_of(problem.options.output);
  if (name.empty()) return {};
  check_output_name(problem.options, problem.groups.curves());
  const io::NumberedName numbered(name);
  if (has_name_field(name)) return name_after_inputs(problem, numbered);
  return numbered.plan(numbers_of_curves(problem), curves_kind,
                       numbered.has_field() ? series_key(run, problem) : "");
}

void plan_more_outputs(Problem& problem, bool overwrite) {
  const std::string name = pattern_of(problem.options.output);
  if (io::is_hdf5_name(name)) return;
  const io::NumberedName numbered(name);
  OutputPlan plan{.series_key = problem.outputs.series_key};
  if (has_name_field(name)) {
    plan = name_after_inputs(problem, numbered);
  } else {
    for (const fs::path& path : numbered.paths(numbers_of_curves(problem)))
      plan.files.push_back({path, &curves_kind, false});
  }
  check_outputs(plan, {}, overwrite);
  problem.outputs = std::move(plan);
}

}  // namespace asterism::integrate
