#include "operations/sart/masks_and_start.hpp"

#include "base/fail.hpp"
#include "scan/slice_title.hpp"

namespace asterism::sart {
namespace {

struct Wanted {
  std::string_view option;
  int width;
  int height;
  std::string_view like;
};

io::FrameSet open_shaped(const Input& input, const Wanted& wanted, const RunOptions& run) {
  io::FrameSet set = scan::open_frames(input, {}, run);
  const io::Frames::Description& about = set.frames->about;
  if (about.width != wanted.width || about.height != wanted.height) {
    fail_input("{} {} is {} x {}; expected {} x {}, like {}", wanted.option, input.name,
               about.width, about.height, wanted.width, wanted.height, wanted.like);
  }
  set.require_all();
  return set;
}

SliceImages open_for_slices(const Input& input, const Wanted& wanted, const scan::Scan& scan,
                            const Span& rows, const RunOptions& run) {
  if (input.empty()) return {};
  const io::FrameSet set = open_shaped(input, wanted, run);
  if (set.size() == 1 || set.size() == rows.count) return {set};
  if (set.size() == scan.height) return {set, rows.first};
  fail_input("{} {} has {} images; expected one, or one for each of the {} slices", wanted.option,
             input.name, set.size(), rows.count);
}

std::vector<std::uint8_t> read_mask(const SliceImages& image, const std::string& name,
                                    const Grid& grid) {
  std::vector<std::uint8_t> mask(static_cast<std::size_t>(grid.pixels()), 1);
  if (!image.exist()) return mask;
  if (!image.are_shared())
    fail_input("`mask` {} has {} images; expected one for all slices", name, image.frames.size());
  image.read(0, mask);
  if (std::find(mask.begin(), mask.end(), 1) == mask.end())
    fail_input("`mask` {} is zero everywhere; expected other values where the sample may be", name);
  return mask;
}

}  // namespace

void SliceImages::read(int slice, std::span<float> values) const {
  frames.read_finite(are_shared() ? 0 : first_page + slice, values);
}

void SliceImages::read(int slice, std::span<std::uint8_t> mask) const {
  std::vector<float> values(frames.frames->pixels());
  read(slice, values);
  const auto is_set = [](float value) { return value != 0; };
  if (scan == nullptr) {
    std::ranges::transform(values, mask.begin(), is_set);
    return;
  }
  for (auto out = mask.begin(); const int view : scan->view_numbers) {
    auto bin = values.begin() + std::ptrdiff_t{view} * scan->frame_width();
    for (int ray = 0; ray < scan->width; ++ray, bin += scan->bin)
      *out++ = std::all_of(bin, bin + scan->bin, is_set);
  }
}

MasksAndStart::MasksAndStart(const SartOptions& options, const scan::Scan& scan, const Grid& grid,
                             const Span& rows, const RunOptions& run)
    : ray_masks(open_for_slices(
          options.sinogram_mask,
          {"`sinogram_mask`", scan.frame_width(), scan.stored_views(), "a sinogram"}, scan, rows,
          run)),
      starts(open_for_slices(options.start, {"`start`", grid.columns, grid.rows, "a slice"}, scan,
                             rows, run)) {
  ray_masks.scan = &scan;
  SliceImages image;
  if (!options.mask.empty())
    image.frames = open_shaped(options.mask, {"`mask`", grid.columns, grid.rows, "a slice"}, run);
  mask = read_mask(image, options.mask.name, grid);
  for (const SliceImages* images : {&image, &ray_masks, &starts}) {
    if (!images->exist()) continue;
    const std::vector<std::filesystem::path>& more = images->frames.frames->about.files;
    files.insert(files.end(), more.begin(), more.end());
  }
  if (!starts.exist()) return;
  const scan::SliceTitle title("`start`", options.start, starts.frames);
  starts.frames = title.prepare(starts.frames, options.flip_rows, run);
  order_position = title.value_of("order_position=").value_or(0);
}

std::string describe_continuation(const SartOptions& options, int order_position) {
  return fmt::format("order_position={} flip_rows={:d}", order_position, options.flip_rows);
}

}  // namespace asterism::sart
