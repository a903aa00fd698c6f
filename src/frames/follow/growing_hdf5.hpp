#pragma once

#include "frames/follow/arrival.hpp"
#include "io/beamline/nexus_detector.hpp"

namespace asterism::frames {

/// An HDF5 input that is still being written: one data set, or a master and its data files. It is
/// opened anew for each look, because HDF5 shows nothing new of a file that is open.
class GrowingHdf5 {
 public:
  GrowingHdf5(const std::string& name, std::string channel)
      : name_(name), channel_(std::move(channel)), holder_(name_.file) {}

  /// At up to `most` frames, once those of the look before have been released. `has_successor`
  /// says that the writer has gone on to another input. Throws InputError if it cannot be read.
  PollResult look(int most, bool has_successor, Ending ending);
  void take(int frames) { taken_ += frames; }

  [[nodiscard]] bool has_frames() const;

  /// These four are as of the last look.
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }
  [[nodiscard]] bool was_closed() const { return has_had_writer_ && !is_open_; }
  [[nodiscard]] bool has_shrunk() const { return has_shrunk_; }
  [[nodiscard]] bool has_planned_frames() const {
    return sets_.planned_frames > 0 && before_ + taken_ >= sets_.planned_frames;
  }
  /// The file to which frames are being added.
  [[nodiscard]] const std::filesystem::path& holder() const { return holder_; }

 private:
  PollResult look_at_set(const io::Hdf5File& file, int most, bool is_left, Ending ending);
  /// Reads what the file says of its detector, if that has not been done.
  void learn_detector(const io::Hdf5File& file, const std::string& path, Inputs& inputs);

  io::Hdf5Name name_;
  std::string channel_;
  std::filesystem::path holder_;
  io::FrameSets sets_;
  /// The data set that is read, the frames of those before it, and its own that were taken.
  std::size_t set_ = 0;
  int before_ = 0;
  int taken_ = 0;
  std::optional<io::NexusDetector> detector_;
  bool has_had_writer_ = false;
  bool is_open_ = false;
  bool is_exhausted_ = false;
  bool has_shrunk_ = false;
  /// Of the holder, when frames were last found in it.
  std::uintmax_t size_ = 0;
};

}  // namespace asterism::frames
