#pragma once

#include "asterism/frames.hpp"
#include "codelets/frames/validity.hpp"
#include "frames/detector.hpp"
#include "io/detector_file.hpp"
#include "runtime/engine.hpp"

namespace asterism::frames {

/// A frame has at most this many pixels.
inline constexpr std::size_t most_pixels = std::size_t{1} << 28U;

/// Frames, and which of their pixels count.
struct Source {
  std::shared_ptr<const io::Frames> frames;
  /// Those that were asked for.
  int first = 0;
  int count = 0;
  /// As [row][column]: 1 where the user's, a file's or the detector's mask says so.
  std::vector<std::uint8_t> mask{};
  Validity validity{};

  [[nodiscard]] io::PixelType type() const { return exact_type(frames->about.type); }

  /// The mean of the images in a file, which must have the frames' shape.
  std::vector<float> read_image(std::string_view flag, const Input& input);

  /// A finite number for each frame that was asked for. `input` is an array, a text or NumPy file,
  /// "file.h5::/path", or a key of the frames' headers.
  /// `read_file` reads all but NumPy files; without it, a name is a key.
  std::vector<double> read_values(std::string_view flag, const Input& input,
                                  std::vector<double> (*read_file)(const std::string&));

  /// For the log.
  [[nodiscard]] std::string describe() const;
};

/// From the options' dummy, or else from what the detector and its files use as markers.
Validity settle_validity(const FrameOptions& options, io::PixelType type, bool has_dummies,
                         bool is_eiger, const RunOptions& run);

/// One column or row of a text file, or "file.h5::/path".
std::vector<double> read_number_file(const std::string& text);

/// Gives the options an input for frames that are yet to arrive, and enough of them to plan for.
void await_frames(FrameOptions& options, const ImageShape& shape);

/// Opens one HDF5 input.
using Hdf5Opener = std::function<io::DetectorFile(const io::Hdf5Name&)>;

/// `detector` may be null. Refuses frames of another shape than it has, and a mask that leaves
/// nothing.
Source open_source(const runtime::Engine& engine, const FrameOptions& options,
                   const Detector* detector, const RunOptions& run,
                   const Hdf5Opener& open_hdf5 = io::open_detector_file);

}  // namespace asterism::frames
