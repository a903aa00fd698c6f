#include "scan/scan.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "io/core/file_series.hpp"
#include "io/core/text.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "io/stacks/joined_frames.hpp"
#include "pipeline/array_frames.hpp"

namespace asterism::scan {
namespace {

namespace fs = std::filesystem;

// Flats that lie among the views would pass for views.
void refuse_mixed_kinds(const std::string& name, const std::vector<fs::path>& files) {
  const auto kind_of = [](const fs::path& file) {
    const std::string stem = io::lower_case(file.stem().string());
    return std::pair(stem.find("flat") < stem.size() || stem.find("white") < stem.size(),
                     stem.find("dark") < stem.size());
  };
  const auto stranger = std::ranges::find_if(
      files, [&](const fs::path& file) { return kind_of(file) != kind_of(files.front()); });
  if (stranger == files.end()) return;
  fail_input(
      "{} mixes names such as {} and {}, so it holds flats or darks among other frames; name those "
      "with `scan.flats` and `scan.darks`, or pick files with a quoted pattern such as 'p*.tif'",
      name, files.front().filename().string(), stranger->filename().string());
}

void warn_of_mixed_names(const std::string& name, const std::vector<fs::path>& files,
                         const RunOptions& run) {
  const auto family_of = [](const fs::path& file) {
    std::string stem = file.stem();
    std::erase_if(stem, [](char c) {
      return std::string_view("0123456789.+-").find(c) != std::string_view::npos;
    });
    return io::lower_case(stem);
  };
  const auto stranger = std::find_if(files.begin(), files.end(), [&](const fs::path& file) {
    return family_of(file) != family_of(files.front());
  });
  if (stranger == files.end()) return;
  log(run, LogLevel::warning,
      "{} mixes names such as {} and {}, and all are used; a quoted pattern such as 'p*.tif' picks "
      "some",
      name, files.front().filename().string(), stranger->filename().string());
}

io::FrameSet open_dataset(const io::Hdf5Name& name) {
  const io::Hdf5File file(name.file);
  if (name.path.empty() && file.attribute("/", "asterism_format").empty())
    fail_input("{} may hold several images; name one as {}", name.file.string(),
               file.name_of("/path"));
  return io::FrameSet::all_of(
      io::open_hdf5_frames(file, name.path.empty() ? "/entry/data/data" : name.path));
}

}  // namespace

io::FrameSet open_frames(const Input& input, const std::vector<fs::path>& taken,
                         const RunOptions& run) {
  if (input.array) return io::FrameSet::all_of(pipeline::frames_of(input));
  const std::string& name = input.name;
  if (const io::Hdf5Name parts(name); !parts.path.empty() || parts.is_hdf5())
    return open_dataset(parts);
  std::vector<fs::path> files = io::list_series(name);
  std::set<fs::path> left_out;
  for (const fs::path& file : taken) left_out.insert(fs::absolute(file).lexically_normal());
  if (files.size() > 1)
    std::erase_if(files, [&](const fs::path& file) {
      return left_out.contains(fs::absolute(file).lexically_normal());
    });
  if (files.empty()) fail_input("{} holds only the flats and darks", name);
  refuse_mixed_kinds(name, files);
  warn_of_mixed_names(name, files, run);
  return io::FrameSet::all_of(io::open_image_files(name, files));
}

}  // namespace asterism::scan
