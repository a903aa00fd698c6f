#pragma once

#include "asterism/checkpoint.hpp"
#include "runtime/run/checkpoint_file.hpp"

namespace asterism::runtime {

class Run;

/// A run's checkpoint, and when all ranks should save to it. While it lives, a cancellation only
/// asks for a stop.
class Checkpoint {
 public:
  /// Refuses input that a later run could not recognise.
  static void check_options(const CheckpointOptions& options, bool has_arrays);

  Checkpoint(Run& run, const CheckpointOptions& options, const CheckpointFile::Job& job,
             CheckpointFile::Shape shape);

  /// Grows with each interval and each request.
  [[nodiscard]] int saves_asked() const;
  [[nodiscard]] bool must_stop() const;

  /// For saves that hold up the work, and so should not count towards the interval.
  void restart_interval() { last_timed_ = Clock::now(); }

  /// Throws Cancelled, saying how to go on.
  [[noreturn]] void stop() const;

  /// Calls `load` on rank 0 alone. That suits sums over the ranks, to which the others add.
  void load_once(const std::function<void(const CheckpointFile&)>& load) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Listener {
    explicit Listener(Checkpoint& checkpoint);
    ~Listener();
    Run& run;
  };

  void listen(bool is_cancelled);

  Run& run_;
  CheckpointOptions options_;
  int requests_ = 0;
  Clock::time_point last_timed_ = Clock::now();
  Listener listener_{*this};

 public:
  /// Opened once all ranks listen: from when it appears, a signal to any of them saves.
  CheckpointFile file;
};

}  // namespace asterism::runtime
