#include "frames/follow/follower.hpp"

#include <thread>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "io/core/file_series.hpp"
#include "io/core/text.hpp"

namespace asterism::frames {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

// In one offer. Image files stay open meanwhile.
constexpr int most_offered = 256;
constexpr std::size_t most_files = 32;

bool is_hdf5_file(const fs::path& file) {
  return io::is_hdf5_name(file) || io::Hdf5Name(file).is_hdf5();
}

/// One look at an image file.
struct ImageFile {
  int frames = 0;
  int whole = 0;
  std::string obstacle;
};

ImageFile inspect(const fs::path& file, int taken, bool is_final) try {
  const auto frames = io::open_image_files(file, {file}, {io::Content::frames});
  const int count = frames->about.count;
  // This also reads the last frame, which fails if the file ends early.
  const int whole = count > taken ? count_whole_frames(*frames, {count - 1, true, 0}) : count;
  if (is_final || whole == count) return {count, count, ""};
  return {count, whole, frames->name_of(whole) + " has not been written whole"};
} catch (const Error& error) {
  return {0, 0, error.what()};
}

}  // namespace

Follower::Follower(runtime::Run& run, const FrameOptions& options, std::optional<double> timeout,
                   const std::vector<std::string>& others)
    : run_(run),
      name_(options.inputs.empty() ? "" : options.inputs.front().name),
      channel_(options.channel),
      range_(options.range.value_or(std::array{0, io::most_frames})),
      timeout_(timeout),
      others_(others) {
  const std::string extension = io::extension_of(name_.file);
  refuse_if(options.inputs.size() != 1 || options.inputs.front().array || extension == "txt" ||
                extension == "lst",
            "`follow` needs one input in `frames.inputs`: a file, a folder or a quoted pattern");
  refuse_if(run.ranks().count() > 1, "`follow` works in one process; set ASTERISM_MPI=off");
  if (range_[0] < 0 || range_[1] <= range_[0])
    fail_input("`frames.range` asks for frames {} to {}", range_[0], range_[1] - 1LL);
  log(run.options(), LogLevel::info, "following {}", name_.file.string());
}

void Follower::list_files() {
  std::error_code absent;
  const bool is_folder = fs::is_directory(name_.file, absent);
  std::vector<fs::path> found = io::list_candidates(
      name_.file, [&](const std::string& file) { return !listed_.contains(file); });
  std::erase_if(found, [&](const fs::path& file) {
    listed_.insert(file);
    return file != name_.file && std::ranges::any_of(others_, [&](const std::string& other) {
             return fs::equivalent(file, io::Hdf5Name(other).file, absent);
           });
  });
  if (is_folder && !format_ && !found.empty()) format_ = io::commonest_format(found);
  for (const fs::path& file : found) {
    if (!is_folder || io::image_format_of(file) == format_) pending_.push_back(file);
  }
  if (found.empty() || pending_.empty()) return;
  const bool has_begun = hdf5_ || taken_of_file_ > 0;
  std::ranges::sort(pending_.begin() + (has_begun ? 1 : 0), pending_.end(), {},
                    [](const fs::path& file) { return io::natural_key(file.native()); });
}

void Follower::retire_file() {
  pending_.pop_front();
  hdf5_.reset();
  taken_of_file_ = 0;
}

// A file may be written under one name, and then be renamed or compressed.
void Follower::drop_moved_files() {
  std::error_code ignored;
  for (std::size_t i = 0; i < std::min(pending_.size(), most_files);) {
    const fs::path& file = pending_[i];
    const bool is_gone = !fs::exists(file, ignored);
    if (!is_gone && !taken_.has_under_other_name(file)) {
      ++i;
      continue;
    }
    const bool has_begun = i == 0 && (hdf5_ || taken_of_file_ > 0);
    if (is_gone && !has_begun) listed_.erase(file);
    i == 0 ? retire_file()
           : static_cast<void>(pending_.erase(pending_.begin() + static_cast<std::ptrdiff_t>(i)));
  }
}

void Follower::check_taken_files(std::size_t most) {
  if (hdf5_ && hdf5_->has_shrunk()) fail_rewritten(hdf5_->holder());
  const bool may_grow = ending_ == Ending::none && !pending_.empty();
  taken_.check_unchanged(most, may_grow ? pending_.front() : "");
}

void Follower::rewind(std::string_view reason) {
  if (const fs::path gone = taken_.find_missing(); !gone.empty())
    fail_run("{}, but {} is gone, so its curve cannot be made again", reason, gone.string());
  log(run_.options(), LogLevel::info, "{}; the earlier curves are made again", reason);
  while (!pending_.empty()) retire_file();
  listed_.clear();
  taken_ = {};
  passed_ = 0;
}

PollResult Follower::look() {
  // What grows may be read, and so is no input that must stay as it is.
  const InputRecord::Scope unrecorded(nullptr);
  list_files();
  for (;;) {
    drop_moved_files();
    if (pending_.empty()) return {};
    const std::size_t files = pending_.size();
    PollResult found = look_at_first();
    if (pending_.size() < files) continue;
    if (found.arrival || ending_ == Ending::none || files == 1) return found;
    if (!found.obstacle.empty())
      log(run_.options(), LogLevel::warning, "{}; it is left out", found.obstacle);
    retire_file();
  }
}

PollResult Follower::look_at_first() try {
  const bool is_hdf5 = hdf5_ || !name_.path.empty() || is_hdf5_file(pending_.front());
  return is_hdf5 ? look_at_hdf5() : look_at_images();
} catch (const Error& error) {
  return {std::nullopt, error.what()};
}

PollResult Follower::look_at_hdf5() {
  const auto input = [&](const fs::path& file) {
    return GrowingHdf5(file.string() + (name_.path.empty() ? "" : "::" + name_.path), channel_);
  };
  if (!hdf5_) hdf5_ = input(pending_.front());
  const bool has_successor = pending_.size() > 1 && input(pending_[1]).has_frames();
  PollResult found = hdf5_->look(most_offered, has_successor, ending_);
  if (has_successor && hdf5_->is_exhausted()) retire_file();
  return found;
}

// Files of one frame each are offered together.
PollResult Follower::look_at_images() {
  std::vector<ImageFile> found(std::min(pending_.size(), most_files));
  run_.engine().parallel_for(found.size(), [&](std::size_t i) {
    const bool is_left = i + 1 < pending_.size() || ending_ != Ending::none;
    found[i] = inspect(pending_[i], i == 0 ? taken_of_file_ : 0,
                       is_left && has_settled(pending_[i], ending_));
  });
  const ImageFile& first = found.front();
  if (first.whole <= taken_of_file_) {
    if (first.obstacle.empty() && pending_.size() > 1) retire_file();
    return {std::nullopt, first.obstacle};
  }
  // A compressed copy waits for the next look, which knows whether its original was taken.
  const auto is_single = [&](std::size_t i) {
    return found[i].frames == 1 && found[i].whole == 1 &&
           (i == 0 || pending_[i].stem() != pending_[i - 1].filename());
  };
  int singles = 0;
  while (singles < std::ssize(found) && is_single(static_cast<std::size_t>(singles))) ++singles;
  offered_files_ = std::max(singles, 1);
  const std::shared_ptr<const io::Frames> frames = io::open_image_files(
      name_.file, {pending_.begin(), pending_.begin() + offered_files_}, {io::Content::frames});
  if (singles < 2) return {Arrival{{frames}, {taken_of_file_, first.whole - taken_of_file_}}};
  if (frames->about.count != singles) return {};
  return {Arrival{{frames}, {0, offered_files_}}};
}

void Follower::advance(int frames) {
  if (frames == 0) return;
  passed_ += frames;
  taken_.note(pending_.front(), !hdf5_);
  if (hdf5_) return hdf5_->take(frames);
  for (int file = 1; file < std::min(frames, offered_files_); ++file) {
    retire_file();
    taken_.note(pending_.front(), true);
  }
  taken_of_file_ += offered_files_ > 1 ? 1 : frames;
}

int Follower::offer(Arrival arrival, const Taker& take) {
  Span& frames = arrival.frames;
  const int skipped = std::clamp(range_[0] - passed_, 0, frames.count);
  before_ = passed_ + skipped;
  frames = {frames.first + skipped, std::min(frames.count - skipped, range_[1] - before_)};
  const int taken = frames.count > 0 ? take(arrival, ending_) : 0;
  advance(skipped + taken);
  if (skipped + taken > 0) changed_ = Clock::now();
  return taken;
}

void Follower::update_ending(const std::string& obstacle) {
  const fs::path file = hdf5_ ? hdf5_->holder() : pending_.empty() ? "" : pending_.front();
  std::error_code absent;
  std::string state =
      fmt::format("{} {} {} {}", listed_.size(), file.string(), fs::file_size(file, absent),
                  fs::last_write_time(file, absent).time_since_epoch().count());
  if (state != state_) changed_ = Clock::now();
  state_ = std::move(state);
  const double quiet = std::chrono::duration<double>(Clock::now() - changed_).count();
  if (quiet > 1 && !obstacle.empty() && std::exchange(logged_obstacle_, obstacle) != obstacle)
    log(run_.options(), LogLevel::info, "waiting: {}", obstacle);
  const bool is_closed = hdf5_ && hdf5_->was_closed() && pending_.front() == name_.file;
  if (stopped_) ending_ = Ending::stopped;
  if (!stopped_ && quiet >= timeout_.value_or(is_closed ? 2 : 60)) ending_ = Ending::quiet;
}

bool Follower::end(const std::string& obstacle) {
  check_taken_files(SIZE_MAX);
  if (passed_ <= range_[0]) {
    fail_input("no frame{} has appeared in {} within `follow_timeout`{}{}",
               passed_ > 0 ? " of `frames.range`" : "", name_.file.string(),
               obstacle.empty() ? "" : ": ", obstacle);
  }
  if (!obstacle.empty())
    log(run_.options(), LogLevel::warning, "{}; the curves end before it", obstacle);
  log(run_.options(), LogLevel::info, "stopped following after {}: {}",
      counted(passed_ - range_[0], "frame"),
      ending_ == Ending::none    ? "no more were planned"
      : ending_ == Ending::quiet ? "nothing more has been written"
                                 : "the run was interrupted");
  return false;
}

bool Follower::await(const Taker& take) {
  for (;;) {
    Cancellation::check();
    const Clock::time_point start = Clock::now();
    if (passed_ >= range_[1] ||
        (hdf5_ && hdf5_->has_planned_frames() && pending_.front() == name_.file))
      return end("");
    if (stopped_ && start - *stopped_ > milliseconds(2000)) {
      ending_ = Ending::stopped;
      return end(fmt::format("frame {} was not reached in time", passed_));
    }
    const int passed = passed_;
    PollResult found = look();
    check_taken_files(most_files);
    if (found.arrival) {
      found.obstacle = fmt::format("frame {} lacks its monitor or its wavelength", passed_);
      if (offer(*std::move(found.arrival), take) > 0) break;
      found.arrival.reset();
    }
    if (passed_ > passed) continue;
    if (ending_ != Ending::none) return end(found.obstacle);
    update_ending(found.obstacle);
    // Looking at a frame that is not whole may take a while, and should leave the cores to others.
    std::this_thread::sleep_for(std::clamp<Clock::duration>(4 * (Clock::now() - start),
                                                            milliseconds(2), milliseconds(100)) /
                                (found.obstacle.empty() ? 4 : 1));
  }
  run_.takes_cancel = [this](bool is_cancelled) {
    if (is_cancelled && !stopped_) stopped_ = Clock::now();
  };
  return true;
}

}  // namespace asterism::frames
