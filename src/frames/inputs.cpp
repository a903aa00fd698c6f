#include "frames/inputs.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "io/core/file_series.hpp"
#include "io/core/text.hpp"
#include "io/stacks/joined_frames.hpp"
#include "pipeline/array_frames.hpp"

namespace asterism::frames {
namespace {

namespace fs = std::filesystem;

// Names are tried in the working directory, and then beside the list.
std::vector<std::string> read_list(const fs::path& list) {
  std::vector<std::string> names;
  for (io::LineReader lines(list); lines.next();) {
    const std::string name(lines.words().size() == 1 ? lines.words()[0]
                                                     : io::trimmed(lines.text()));
    std::error_code absent;
    names.push_back(
        fs::exists(io::Hdf5Name(name).file, absent) ? name : (list.parent_path() / name).string());
  }
  if (names.empty()) fail_input("{} lists no files", list.string());
  return names;
}

std::vector<std::string> expand(const std::vector<std::string>& names) {
  std::vector<std::string> expanded;
  for (const std::string& name : names) {
    const std::string extension = io::extension_of(name);
    if (extension == "poni")
      fail_input("{} is named among the frames; repeat `poni`, or quote its pattern", name);
    const bool is_list = extension == "txt" || extension == "lst";
    for (const std::string& entry : is_list ? read_list(name) : std::vector{name}) {
      const std::vector<std::string> files = expand_pattern(entry);
      expanded.insert(expanded.end(), files.begin(), files.end());
    }
  }
  return expanded;
}

// "*.h5" takes a master and its data files, whose frames would all come twice.
void refuse_master_with_its_data(const std::vector<std::string>& names,
                                 const std::vector<fs::path>& linked) {
  std::set<fs::path> named;
  for (const std::string& name : names) named.insert(fs::absolute(name).lexically_normal());
  for (const fs::path& file : linked) {
    if (named.contains(fs::absolute(file).lexically_normal()))
      fail_input("{} is named together with a master file that leads to it; name the master alone",
                 file.string());
  }
}

Inputs open_hdf5_inputs(const std::string& name, const std::vector<std::string>& files,
                        const Hdf5Opener& open_hdf5, io::Content content, const RunOptions& run) {
  Inputs inputs;
  std::vector<io::FramePart> parts;
  parts.reserve(files.size());
  std::vector<fs::path> linked;
  for (const std::string& file : files) {
    const io::DetectorFile found = open_hdf5(io::Hdf5Name(file));
    const io::Frames::Description& about = found.frames->about;
    unite(found.mask, inputs.mask);
    unite(found.gaps, inputs.gaps);
    if (files.size() == 1) inputs.mesh = found.mesh;
    if (inputs.lost_mask.empty()) inputs.lost_mask = found.lost_mask;
    if (inputs.channel.empty()) inputs.channel = found.channel;
    std::ranges::remove_copy(about.files, std::back_inserter(linked), io::Hdf5Name(file).file);
    if (about.count < found.planned_frames) {
      log(run, LogLevel::warning, "{} has {} frames of the {} that were planned", file, about.count,
          found.planned_frames);
    }
    for (const std::string& warning : found.warnings) log(run, LogLevel::warning, "{}", warning);
    parts.emplace_back([frames = found.frames] { return frames; });
  }
  inputs.frames = io::join_frames(name, std::move(parts), {content});
  refuse_master_with_its_data(files, linked);
  return inputs;
}

}  // namespace

std::vector<std::string> expand_pattern(const std::string& name) {
  const io::Hdf5Name parts(name);
  std::vector<std::string> files;
  for (const fs::path& file : io::list_series(parts.file))
    files.push_back(parts.path.empty() ? file.string() : file.string() + "::" + parts.path);
  return files;
}

std::vector<Input> listed(const Input& first, std::vector<Input> more) {
  if (!first.empty()) more.insert(more.begin(), first);
  return more;
}

void unite(const std::vector<std::uint8_t>& more, std::vector<std::uint8_t>& mask) {
  mask.resize(std::max(mask.size(), more.size()));
  std::transform(more.begin(), more.end(), mask.begin(), mask.begin(), std::bit_or());
}

Inputs open_inputs(const std::vector<Input>& given, const Hdf5Opener& open_hdf5,
                   const io::Joining& joining, const RunOptions& run) {
  if (given.empty()) fail_input("`frames.inputs` names no frames");
  std::vector<std::string> names;
  for (const Input& input : given) {
    if (input.array && given.size() > 1) fail_input("an array of frames must be the only input");
    names.push_back(input.name);
  }
  Inputs inputs;
  if (given.front().array) {
    inputs.frames = pipeline::frames_of(given.front());
  } else {
    const std::vector<std::string> files = expand(names);
    const std::string name =
        names.size() == 1 ? names[0] : fmt::format("{} and {} more", names[0], names.size() - 1);
    inputs = io::Hdf5Name(files.front()).is_hdf5()
                 ? open_hdf5_inputs(name, files, open_hdf5, joining.content, run)
                 : Inputs{io::open_image_files(name, {files.begin(), files.end()}, joining)};
  }
  if (const io::Frames& frames = *inputs.frames; frames.pixels() > io::most_pixels)
    fail_input("{} has frames of {} pixels; the most is {}", frames.about.name, frames.pixels(),
               io::most_pixels);
  return inputs;
}

}  // namespace asterism::frames
