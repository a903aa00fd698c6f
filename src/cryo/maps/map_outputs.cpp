#include "cryo/maps/map_outputs.hpp"

#include <fmt/ranges.h>

#include "base/log.hpp"
#include "io/plots/png.hpp"
#include "pipeline/arrays.hpp"
#include "pipeline/sink.hpp"

namespace asterism::cryo {

MapOutputs::MapOutputs(OutputPlan plan, const std::vector<std::filesystem::path>& inputs,
                       const RunOptions& run)
    : run_(run) {
  plan.add(plan_preview(run.preview));
  removals_ = check_outputs(plan, inputs, run.overwrite);
}

void MapOutputs::write(const std::filesystem::path& path, std::string_view text) {
  files_.emplace_back(path).write(text);
}

void MapOutputs::write(const io::ImageName& name, const io::Map& map,
                       std::string_view description) {
  Cancellation::check();
  io::write_map(files_.emplace_back(name.path), name.format, map,
                fmt::format("Asterism {} {}", version(), description));
}

void MapOutputs::commit(const io::Map& previewed) {
  if (!run_.preview.empty()) write(run_.preview, io::draw(io::central_sections(previewed)));
  Cancellation::check();
  commit_outputs(files_, removals_);
  std::vector<std::string> names;
  for (const OutputFile& file : files_) names.push_back(file.path().string());
  for (const std::filesystem::path& path : removals_)
    log(run_, LogLevel::info, "removed an earlier run's {}", path.string());
  if (!names.empty()) log(run_, LogLevel::info, "wrote {}", fmt::join(names, ", "));
}

std::vector<float> hand_over(const io::Map& map, const Destination& destination,
                             std::string_view option) {
  if (!destination.make) return {map.values().begin(), map.values().end()};
  std::shared_ptr<const void> owner;
  const io::StridedImages sections = pipeline::make_result(
      destination, option, {map.box(), map.box(), map.box()}, Element::float32, {}, owner);
  for (std::size_t z = 0; z < map.side(); ++z)
    pipeline::write_rows(sections, static_cast<int>(z), 0, std::as_bytes(map.section(z)));
  return {};
}

}  // namespace asterism::cryo
