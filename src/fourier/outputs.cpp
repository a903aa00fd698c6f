#include "fourier/outputs.hpp"

#include <fmt/format.h>

#include "fourier/fsc.hpp"

namespace asterism::fourier {

Outputs::Outputs(const FourierOptions& options) {
  const bool has_files = !options.output.empty();
  const io::ImageName whole = has_files ? io::parse_image_name(options.output) : io::ImageName();
  const std::string root = std::filesystem::path(whole.path).replace_extension();
  if (has_files) map_files_.push_back({whole, 0});
  for (const std::size_t half : {1U, 2U}) {
    if (has_files && options.half_maps) {
      const std::string name =
          fmt::format("{}_half{}{}", root, half, whole.path.extension().string());
      map_files_.push_back({{name, whole.format}, half});
    }
    if (!options.xmipp_half_map_root.empty()) {
      const std::string name = fmt::format("{}_{}_recons.vol", options.xmipp_half_map_root, half);
      map_files_.push_back({{name, io::ImageFormat::spider}, half});
    }
  }
  if (has_files && options.half_maps) {
    fsc_table_ = root + "_fsc.star";
    fsc_plot_ = root + "_fsc.svg";
  }
}

std::vector<std::filesystem::path> Outputs::paths() const {
  std::vector<std::filesystem::path> paths = {fsc_table_, fsc_plot_};
  for (const MapFile& file : map_files_) paths.insert(paths.end() - 2, file.name.path);
  return paths;
}

void Outputs::write(const runtime::Engine& engine, runtime::Run& run,
                    const std::vector<io::Map>& maps, const std::optional<FscCurve>& fsc,
                    const std::string& description) const {
  std::vector<const runtime::OutputFile*> files;
  files.reserve(map_files_.size());
  for (const MapFile& file : map_files_) files.push_back(&run.create(file.name.path));
  engine.parallel_for(files.size(), [&](std::size_t i) {
    const auto& [name, map] = map_files_[i];
    io::write_map(*files[i], name.format, maps[map],
                  map == 0 ? description : fmt::format("{}; half {}", description, map));
  });
  if (!fsc || fsc_table_.empty()) return;
  run.create(fsc_table_).write(format_fsc_table(*fsc));
  run.create(fsc_plot_).write(draw_fsc(*fsc, map_files_.front().name.path.filename()));
}

}  // namespace asterism::fourier
