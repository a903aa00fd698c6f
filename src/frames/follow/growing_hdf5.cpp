#include "frames/follow/growing_hdf5.hpp"

#include <climits>

#include "base/checks.hpp"
#include "io/core/input_file.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "pipeline/advice.hpp"

namespace asterism::frames {
namespace {

bool has_stored_frame(const io::Hdf5File& file, const std::string& path) try {
  return open_hdf5_frames(file, path, {.content = io::Content::frames, .window = {{0, 1}}}) !=
         nullptr;
} catch (const InputError&) {
  return false;
}

}  // namespace

bool GrowingHdf5::has_frames() const try {
  const io::Hdf5File file(name_.file);
  return has_stored_frame(file, find_frame_sets(file, name_.path).paths.front());
} catch (const InputError&) {
  return false;
}

PollResult GrowingHdf5::look(int most, bool has_successor, Ending ending) {
  is_exhausted_ = false;
  std::error_code absent;
  // Closing a file may give back a little of its space.
  has_shrunk_ = taken_ > 0 && std::filesystem::file_size(holder_, absent) < size_ / 2;
  // Before it is opened: what a writer adds as it closes the file must be seen.
  const bool has_writer = io::has_swmr_writer(name_.file);
  const io::Hdf5File file(name_.file);
  if (before_ + taken_ == 0) sets_ = find_frame_sets(file, name_.path);
  for (;; ++set_, before_ += std::exchange(taken_, 0), has_had_writer_ = false) {
    if (set_ + 1 == sets_.paths.size() && holder_ != name_.file) {
      const io::FrameSets now = find_frame_sets(file, name_.path);
      if (now.paths.size() > sets_.paths.size()) sets_ = now;
    }
    const bool is_last = set_ + 1 == sets_.paths.size();
    const bool is_left = is_last ? has_successor : has_stored_frame(file, sets_.paths[set_ + 1]);
    if (const auto home = file.home_of(sets_.paths[set_]).first; !home.empty()) holder_ = home;
    is_open_ = holder_ == name_.file ? has_writer : io::has_swmr_writer(holder_);
    has_had_writer_ = has_had_writer_ || is_open_;
    PollResult found = look_at_set(file, most, is_left, ending);
    const bool is_done = !found.arrival && found.obstacle.empty() && !is_open_;
    is_exhausted_ = is_done && is_last;
    if (!is_done || is_last || !is_left) return found;
  }
}

PollResult GrowingHdf5::look_at_set(const io::Hdf5File& file, int most, bool is_left,
                                    Ending ending) {
  const std::string& path = sets_.paths[set_];
  const int first = before_ + taken_;
  const std::string lacking =
      fmt::format("frame {} of {} has not been written whole", first, name_.file.string());
  Inputs inputs;
  io::Hdf5Reading reading{io::Content::frames, std::nullopt, &inputs.gaps};
  if (const auto channel =
          pipeline::with_advice([&] { return find_channel(file, path, channel_); })) {
    reading.channel = channel->number;
    inputs.channel = channel->name;
  }
  const io::FrameStorage storage = inspect_storage(file, path, reading);
  has_shrunk_ = has_shrunk_ || storage.frames < taken_;
  reading.window = {taken_, most + storage.frames_per_chunk.value_or(0)};

  // A list of wavelengths has to reach a frame before that can be used.
  const std::vector<double> wavelengths = read_nexus_wavelengths(file, path);
  const auto listed = std::ranges::find(wavelengths, 0.0) - wavelengths.begin();
  const bool is_listed = wavelengths.size() > 1 && (listed > first || ending != Ending::quiet);
  if (is_listed)
    reading.window->count = std::min(reading.window->count, static_cast<int>(listed) - first);

  inputs.frames = open_hdf5_frames(file, path, reading);
  if (!inputs.frames) return {std::nullopt, taken_ < storage.frames ? lacking : ""};
  const io::Frames::Description& about = inputs.frames->about;
  const bool is_final =
      !is_open_ && std::ranges::none_of(about.files, io::has_swmr_writer) &&
      (has_had_writer_ || ((is_left || ending != Ending::none) && has_settled(holder_, ending)));
  const int per_chunk = storage.frames_per_chunk.value_or(INT_MAX);
  const int newest_chunk = (taken_ + about.count - 1) / per_chunk * per_chunk;
  const WritingOrder order{std::max(newest_chunk - taken_, 0),
                           !storage.frames_per_chunk && !storage.is_mesh, storage.fill};
  // A scan that is aborted leaves blank frames in storage that they share with others.
  const int whole =
      !is_final ? count_whole_frames(*inputs.frames, order)
      : per_chunk == 1 || is_left
          ? about.count
          : std::max(order.certain, count_without_blank_end(*inputs.frames, storage.fill));
  if (whole == 0) return {std::nullopt, lacking};

  size_ = io::InputFile(holder_).size();
  learn_detector(file, path, inputs);
  io::NexusDetector own{detector_.value().notes};
  if (is_listed) own.wavelengths.assign(wavelengths.begin() + first, wavelengths.end());
  inputs.frames = as_one_input(name_, inputs.frames, own, first);
  return {Arrival{std::move(inputs), {0, whole}}};
}

void GrowingHdf5::learn_detector(const io::Hdf5File& file, const std::string& path,
                                 Inputs& inputs) {
  if (!detector_) {
    io::NexusDetector found = read_nexus_detector(file, path, inputs.channel, inputs.frames->about);
    if (!found.frame_masks.empty())
      fail_input("{} has a mask for each frame, which `follow` cannot use", name_.file.string());
    inputs.warnings = found.warnings;
    found.notes.is_dectris = found.notes.is_dectris || is_eiger_data(file, path);
    detector_ = std::move(found);
  }
  // With every arrival, because a range of frames may pass over the first ones.
  inputs.mask = detector_->mask;
  inputs.lost_mask = detector_->lost_mask;
}

}  // namespace asterism::frames
