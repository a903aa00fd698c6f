#include "cryo/particles/stacks.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.hpp"
#include "cryo/particles/recentre.hpp"
#include "io/core/file_search.hpp"
#include "pipeline/advice.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::cryo {
namespace {

/// How a stack was found.
struct StackSource {
  std::filesystem::path name;
  bool is_shortened = false;
  std::pair<dev_t, ino_t> inode;
};

Stack open_stack(const std::string& name, const io::FileSearch& search, int cut_box,
                 StackSource& source) {
  const io::ImageName parsed = io::parse_image_name(name);
  const auto found = pipeline::with_advice([&] { return search.find(parsed.path); });
  struct stat status {};
  if (!found || stat(found->path.c_str(), &status) != 0) {
    fail_input(
        "cannot find the stack {} from the working directory or above the metadata; try "
        "`data_folder`",
        parsed.path.string());
  }
  source = {parsed.path.lexically_normal(), found->is_shortened, {status.st_dev, status.st_ino}};
  const io::ImageLayout layout = io::read_layout(io::InputFile(found->path), parsed.format);
  if (cut_box == 0 && (layout.width != layout.height || layout.width < smallest_box)) {
    fail_input("the images of {} are {} x {}; expected squares of at least {}",
               found->path.string(), layout.width, layout.height, smallest_box);
  }
  return {.path = found->path, .layout = layout, .cut_box = cut_box};
}

void identify_files(const std::vector<StackSource>& sources, Dataset& data) {
  std::map<std::pair<dev_t, ino_t>, std::uint32_t> files;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Stack& stack = data.stacks[i];
    stack.file = files.try_emplace(sources[i].inode, i).first->second;
    const StackSource& first = sources[stack.file];
    if ((first.is_shortened || sources[i].is_shortened) && first.name != sources[i].name) {
      fail_input(
          "{} names the stacks {} and {}, which would both be {}; give `data_folder` the folder "
          "that these names start from",
          data.set.path.string(), first.name.string(), sources[i].name.string(),
          stack.path.string());
    }
  }
}

std::filesystem::path common_folder(const std::vector<Stack>& stacks) {
  const std::filesystem::path here = std::filesystem::current_path();
  std::filesystem::path common = (here / stacks.front().path).lexically_normal().parent_path();
  for (const Stack& stack : stacks) {
    const std::filesystem::path path = (here / stack.path).lexically_normal();
    while (std::ranges::mismatch(common, path).in1 != common.end()) common = common.parent_path();
  }
  return common;
}

}  // namespace

void open_stacks(const runtime::Engine& engine, const DatasetOptions& options, Dataset& data) {
  const io::FileSearch search(data.set.path, options.data_folder);
  std::vector<StackSource> sources(data.set.stacks.size());
  data.stacks.resize(sources.size());
  engine.parallel_for(sources.size(), [&](std::size_t i) {
    try {
      data.stacks[i] =
          open_stack(data.set.stacks[i], search, options.cut_box.value_or(0), sources[i]);
    } catch (const InputError& error) {
      const auto first = std::ranges::find(data.set.images, i, &io::ParticleImage::stack);
      fail_input("{}: {}", data.place_of(*first), error.what());
    }
  });
  data.set.stacks = {};
  identify_files(sources, data);
  const bool is_shortened = std::ranges::any_of(sources, &StackSource::is_shortened);
  data.set.notes.push_back(fmt::format(
      "the images come from {}{}", common_folder(data.stacks).string(),
      is_shortened ? ", where stacks were found without the first folders of their names" : ""));
}

void check_images(Dataset& data) {
  const int first_box = data.stacks[data.set.images.front().stack].box();
  for (const io::ParticleImage& particle : data.set.images) {
    const std::filesystem::path& path = data.stacks[particle.stack].path;
    const io::ImageLayout& layout = data.stacks[particle.stack].layout;
    if (index_of(particle) >= static_cast<std::uint32_t>(layout.count)) {
      fail_input("{}: asks for image {} of {}, which has {}", data.place_of(particle),
                 index_of(particle) + 1, path.string(), layout.count);
    }
    if (particle.image == 0 && layout.count > 1) {
      fail_input("{}: {} has {} images; expected a number before it, as in 1@{}",
                 data.place_of(particle), path.string(), layout.count, path.filename().string());
    }
    const int declared = data.set.optics[particle.optics].box;
    if (const int box = declared != 0 ? declared : first_box;
        data.stacks[particle.stack].box() != box) {
      fail_input("{}: the images of {} have a box of {}; expected {}, {}", data.place_of(particle),
                 path.string(), layout.width, box,
                 declared != 0 ? "as the metadata says; if they were binned since, give their "
                                 "pixel size with `image_pixel_size`"
                               : "like the first image");
    }
    if (std::max(std::abs(particle.shift_x), std::abs(particle.shift_y)) >
        static_cast<float>(layout.width)) {
      fail_input("{}: the shift is {}, {} pixels; expected one within the box of {}",
                 data.place_of(particle), particle.shift_x, particle.shift_y, layout.width);
    }
  }
  for (io::OpticsGroup& optics : data.set.optics)
    optics.box = optics.box != 0 ? optics.box : first_box;
}

void StackReader::read(const Stack& stack, const io::ParticleImage& image,
                       std::span<float> pixels) {
  const io::ImageLayout& layout = stack.layout;
  if (stack.memory) {
    return pipeline::read_rows(*stack.memory, static_cast<int>(index_of(image)), 0,
                               io::PixelBuffer::of(pixels));
  }
  if (stack.cut_box == 0) return io::read_image(open(stack), layout, index_of(image), pixels);
  const auto box = static_cast<std::size_t>(stack.cut_box);
  for (std::size_t y = 0; y < box; ++y) {
    const std::size_t first =
        (image.bottom + y) * static_cast<std::size_t>(layout.width) + image.left;
    io::read_pixels(open(stack), layout.offset_of(index_of(image)) + first * bytes_of(layout.type),
                    layout.format(), io::PixelBuffer::of(pixels.subspan(y * box, box)));
  }
  fade_to_circle(pixels, stack.cut_box);
}

void StackReader::prefetch(const Stack& stack, const io::ParticleImage& image) {
  if (!stack.memory && stack.cut_box == 0)
    open(stack).prefetch(stack.layout.offset_of(index_of(image)), stack.layout.image_bytes());
}

const io::InputFile& StackReader::open(const Stack& stack) {
  if (!file_ || stack_ != &stack) file_.emplace(stack.path);
  stack_ = &stack;
  return *file_;
}

}  // namespace asterism::cryo
