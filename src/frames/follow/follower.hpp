#pragma once

#include <chrono>
#include <deque>
#include <unordered_set>

#include "frames/follow/growing_hdf5.hpp"
#include "frames/follow/taken_files.hpp"
#include "runtime/run/run.hpp"

namespace asterism::frames {

/// The reader of a scan that is still running. It offers each frame once it is whole, in the order
/// of the files' names. docs/guide/follow.md has the rules.
class Follower {
 public:
  /// Returns how many of the frames it takes. The others are offered again.
  using Taker = std::function<int(const Arrival& arrival, Ending ending)>;

  /// `others` are files of the run that may lie among the frames.
  Follower(runtime::Run& run, const FrameOptions& options, std::optional<double> timeout,
           const std::vector<std::string>& others);
  ~Follower() { run_.takes_cancel = nullptr; }
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  /// Waits until `take` has taken some frames; false if the scan has ended. The workers must be
  /// asleep, and the frames of the last call released. From the first frame on, the run's `cancel`
  /// only ends the scan. Throws InputError if that ends without a frame.
  bool await(const Taker& take);

  /// The frames of the scan before those that are offered, or that were taken last.
  [[nodiscard]] int before() const { return before_; }
  /// The same without those that the range leaves out.
  [[nodiscard]] int taken_before() const { return before_ - range_[0]; }

  /// Offers all frames again. Throws RunError, which gives this reason, if a file is gone.
  void rewind(std::string_view reason);

 private:
  using Clock = std::chrono::steady_clock;

  /// Those that have appeared since the last call go to the end of `pending_`.
  void list_files();
  PollResult look();
  PollResult look_at_first();
  PollResult look_at_hdf5();
  PollResult look_at_images();
  /// Returns how many frames were taken.
  int offer(Arrival arrival, const Taker& take);
  void advance(int frames);
  void retire_file();
  void drop_moved_files();
  void check_taken_files(std::size_t most);
  void update_ending(const std::string& obstacle);
  bool end(const std::string& obstacle);

  runtime::Run& run_;
  io::Hdf5Name name_;
  std::string channel_;
  std::array<int, 2> range_;
  std::optional<double> timeout_;
  std::vector<std::string> others_;

  std::unordered_set<std::string> listed_;
  std::optional<std::string> format_;
  /// The first is the one that is read.
  std::deque<std::filesystem::path> pending_;
  TakenFiles taken_;
  std::optional<GrowingHdf5> hdf5_;
  /// Of the first pending image file, and how many files the last offer had.
  int taken_of_file_ = 0;
  int offered_files_ = 0;
  int before_ = 0;
  int passed_ = 0;

  std::string state_;
  Clock::time_point changed_ = Clock::now();
  std::string logged_obstacle_;
  std::optional<Clock::time_point> stopped_;
  Ending ending_ = Ending::none;
};

}  // namespace asterism::frames
