#include "operations/fourier/outputs.hpp"

#include <fmt/format.h>

#include "cryo/maps/fsc.hpp"
#include "cryo/maps/map_names.hpp"

namespace asterism::fourier {

namespace {

namespace fs = std::filesystem;

using cryo::map_kind;

// Not the map of a --subset, which its user has named.
const OutputKind half_map_kind{"a half map",
                               {"reconstruct_fourier: half ", "; half 1", "; half 2"}};

fs::path beside(fs::path map, const std::string& ending) {
  return map.replace_extension() += ending;
}

fs::path half_of(const fs::path& map, std::size_t half) {
  return beside(map, fmt::format("_half{}{}", half, map.extension().string()));
}

// What an earlier run with half maps wrote beside a map of this name.
std::vector<fs::path> earlier_side_files(const fs::path& map) {
  std::vector<fs::path> found;
  for (const fs::path& half : {half_of(map, 1), half_of(map, 2)}) {
    if (map_kind.is_kind_of(half) && half_map_kind.is_kind_of(half)) found.push_back(half);
  }
  if (found.empty() && !map_kind.is_kind_of(map)) return {};
  for (const auto& [ending, kind] :
       {std::pair("_fsc.star", &cryo::fsc_table_kind), {"_fsc.svg", &cryo::fsc_plot_kind}}) {
    if (kind->is_kind_of(beside(map, ending))) found.push_back(beside(map, ending));
  }
  return found;
}

}  // namespace

Outputs::Outputs(const FourierOptions& options, std::optional<int> class_number)
    : is_named_(!class_number) {
  const bool has_files = !options.output.empty();
  io::ImageName whole = has_files ? io::parse_image_name(options.output) : io::ImageName();
  if (class_number) {
    whole.path = beside(
        whole.path, fmt::format("_class{:03}{}", *class_number, whole.path.extension().string()));
  }
  if (has_files) map_files_.push_back({whole, 0});
  for (const std::size_t half : {1U, 2U}) {
    if (has_files && options.half_maps)
      map_files_.push_back({{half_of(whole.path, half), whole.format}, half});
    if (!options.xmipp_half_map_root.empty()) {
      const std::string name = fmt::format("{}_{}_recons.vol", options.xmipp_half_map_root, half);
      map_files_.push_back({{name, io::ImageFormat::spider}, half});
    }
  }
  if (has_files && options.half_maps) {
    fsc_table_ = beside(whole.path, "_fsc.star");
    fsc_plot_ = beside(whole.path, "_fsc.svg");
  }
}

OutputPlan Outputs::plan() const {
  OutputPlan plan;
  for (const auto& [name, map] : map_files_) {
    plan.files.push_back({name.path, &map_kind, map == 0 && is_named_});
    if (map == 0) plan.outdated = earlier_side_files(name.path);
  }
  plan.add(
      {{{fsc_table_, &cryo::fsc_table_kind, false}, {fsc_plot_, &cryo::fsc_plot_kind, false}}});
  return plan;
}

void Outputs::write(runtime::Run& run, const std::vector<io::Map>& maps,
                    const std::optional<FscCurve>& fsc, const std::string& description) const {
  std::list<OutputFile> written;
  std::vector<const OutputFile*> files;
  files.reserve(map_files_.size());
  for (const MapFile& file : map_files_) files.push_back(&written.emplace_back(file.name.path));
  run.engine().parallel_for(files.size(), [&](std::size_t i) {
    const auto& [name, map] = map_files_[i];
    io::write_map(*files[i], name.format, maps[map],
                  fmt::format("Asterism {} reconstruct_fourier: {}{}", version(),
                              map == 0 ? "" : fmt::format("half {} of ", map), description));
  });
  if (fsc && !fsc_table_.empty()) {
    written.emplace_back(fsc_table_).write(cryo::format_fsc_table(*fsc));
    written.emplace_back(fsc_plot_).write(
        io::draw({cryo::chart_of(*fsc, map_files_.front().name.path.filename())}));
  }
  // There may be more classes than file descriptors.
  for (OutputFile& file : written) file.close();
  run.adopt(std::move(written));
}

fs::path Outputs::first_half() const {
  return fsc_table_.empty() ? fs::path() : map_files_.at(1).name.path;
}

OutputPlan plan_other_classes(const FourierOptions& options, const OutputPlan& own,
                              const std::string& key) {
  if (options.output.empty()) return {};
  const fs::path map = io::parse_image_name(options.output).path;
  const std::string start = beside(map.filename(), "_class");
  OutputPlan plan{.series_key = key};
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::path(".") / map.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    const fs::path path = map.parent_path() / name;
    if (!name.starts_with(start) ||
        name.find_first_not_of("0123456789", start.size()) + map.extension().string().size() !=
            name.size() ||
        path.extension() != map.extension() ||
        std::ranges::count(own.files, path, &PlannedFile::path) > 0 || !map_kind.is_kind_of(path))
      continue;
    plan.rest_of_series.push_back(path);
    std::ranges::copy(earlier_side_files(path), std::back_inserter(plan.outdated));
  }
  return plan;
}

}  // namespace asterism::fourier
