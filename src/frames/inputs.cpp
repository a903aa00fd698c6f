#include "frames/inputs.hpp"

#include <algorithm>
#include <set>

#include "io/array_frames.hpp"
#include "io/file_series.hpp"
#include "io/image_files.hpp"
#include "io/text.hpp"
#include "runtime/fail.hpp"
#include "runtime/log.hpp"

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
    const bool is_list = extension == "txt" || extension == "lst";
    for (const std::string& entry : is_list ? read_list(name) : std::vector{name}) {
      const io::Hdf5Name parts(entry);
      for (const fs::path& file : io::list_series(parts.file))
        expanded.push_back(parts.path.empty() ? file.string() : file.string() + "::" + parts.path);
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

}  // namespace

void add_to_mask(const io::Frames& image, std::vector<std::uint8_t>& mask) {
  const runtime::HostBuffer room(image.pixels() * sizeof(float));
  const std::span values = room.as<float>();
  image.read(0, 0, io::PixelBuffer::of(values));
  mask.resize(values.size());
  std::ranges::transform(values, mask, mask.begin(),
                         [](float value, std::uint8_t known) { return known | (value != 0); });
}

Inputs open_inputs(const std::vector<Input>& given, const Hdf5Opener& open_hdf5,
                   const io::ForEach& for_each, const RunOptions& run) {
  if (given.empty()) fail_input("-i names no frames");
  std::vector<std::string> names;
  for (const Input& input : given) {
    if (input.array && given.size() > 1) fail_input("an array of frames must be the only input");
    if (input.array) return {std::make_shared<io::ArrayFrames>(input)};
    names.push_back(input.name);
  }
  Inputs inputs;
  const std::vector<std::string> files = expand(names);
  const std::string name =
      names.size() == 1 ? names[0] : fmt::format("{} and {} more", names[0], names.size() - 1);
  if (!io::Hdf5Name(files.front()).is_hdf5()) {
    inputs.frames = io::open_image_files(name, {files.begin(), files.end()}, for_each);
  } else {
    std::vector<io::FramePart> parts;
    parts.reserve(files.size());
    std::vector<fs::path> linked;
    for (const std::string& file : files) {
      // The first opening also takes what the file says besides its frames.
      parts.push_back({[&, open_hdf5, file, is_first = true]() mutable {
        const io::DetectorFile found = open_hdf5(io::Hdf5Name(file));
        if (!std::exchange(is_first, false)) return found.frames;
        const io::Frames::Description& about = found.frames->about;
        if (found.mask) add_to_mask(*found.mask, inputs.mask);
        inputs.is_eiger = inputs.is_eiger || found.is_eiger;
        std::ranges::remove_copy(about.files, std::back_inserter(linked), io::Hdf5Name(file).file);
        if (about.count < found.planned_frames) {
          log(run, LogLevel::warning, "{} has {} frames of the {} that were planned", file,
              about.count, found.planned_frames);
        }
        for (const std::string& warning : found.warnings)
          log(run, LogLevel::warning, "{}", warning);
        return found.frames;
      }});
    }
    inputs.frames = io::join_frames(name, std::move(parts));
    refuse_master_with_its_data(files, linked);
  }
  return inputs;
}

}  // namespace asterism::frames
