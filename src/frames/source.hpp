#pragma once

#include "frames/inputs.hpp"
#include "frames/pixel_rules.hpp"
#include "pipeline/array_frames.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::frames {

/// The place of a source's frames among more, which a list of values may cover as a whole.
struct WiderSeries {
  enum class Kind { none, merged, arriving, arrived };

  Kind kind = Kind::none;
  /// The frames before the source's, and all of them if they are merged.
  int before = 0;
  int total = 0;

  [[nodiscard]] bool is_followed() const { return kind == Kind::arriving || kind == Kind::arrived; }
};

/// Frames, and which of their pixels count.
struct Source {
  std::shared_ptr<const io::Frames> frames;
  /// Those that were asked for.
  int first = 0;
  int count = 0;
  std::shared_ptr<const PixelRules> rules{};
  /// As [row][column]: 1 where the user's, a file's or the detector's mask says so.
  std::vector<std::uint8_t> mask{};
  /// For the log: how many pixels each of those has.
  std::vector<std::string> masked_by{};
  /// The axes of a mesh scan, if the frames are all of one.
  std::vector<int> mesh{};
  /// Darks and flats are taken from this one too, if they have channels.
  std::string channel{};
  WiderSeries series{};

  /// Cuts the frames that were asked for, and counts them from the first. The frames of a batch
  /// have one type and one Validity.
  [[nodiscard]] std::vector<Span> batches(int depth) const { return batches(depth, {0, count}); }
  [[nodiscard]] std::vector<Span> batches(int depth, const Span& part) const;

  /// Refuses images of another shape than the frames'.
  [[nodiscard]] Inputs open_images(std::string_view option, const std::vector<Input>& inputs,
                                   io::Content content, const RunOptions& run) const;

  /// The mean of the darks or flats in some files. It is NaN where none of them has a count.
  /// Without files, it is the image in the detector's own file, or empty.
  [[nodiscard]] std::vector<float> read_image(Role role, const std::vector<Input>& inputs,
                                              const RunOptions& run) const;

  /// In metres: that of the PONI file, or else the frames' own. Warns if the two differ.
  [[nodiscard]] std::optional<double> resolve_wavelength(std::optional<double> calibrated,
                                                         const RunOptions& run) const;

  /// Takes later frames of a followed scan, and says whether their file masks more pixels. Refuses
  /// frames that do not have that width and the mask's size.
  bool go_on_with(const Inputs& later, std::size_t width);

  /// For the log.
  [[nodiscard]] std::string describe() const;
};

/// Enough frames of a stream that the machine alone decides the size of a batch.
inline constexpr int planned_frames = 1024;

/// An operation's own part in the opening of its frames.
struct Opening {
  /// Set if the frames are yet to arrive.
  std::optional<pipeline::StreamShape> stream{};
  std::optional<int> most_frames{};
  /// Opens an HDF5 input that is laid out in its own way, and returns nothing for others.
  std::function<std::optional<io::DetectorFile>(const io::Hdf5Name&,
                                                const std::shared_ptr<const PixelRules>&)>
      open_hdf5{};
  /// If the frames are open already.
  std::optional<Inputs> opened{};
};

/// Refuses frames of another shape than the detector has, and a mask that leaves nothing.
Source open_source(const runtime::Engine& engine, const FrameOptions& options,
                   const detector::Detector& detector, const RunOptions& run,
                   const Opening& opening = {});

/// Reads a text file or "file.h5::/path".
using NumberReader = std::vector<double> (*)(const std::string&);

/// A finite number for each frame that was asked for, such as its monitor or its angle. `input` is
/// an array, a text or NumPy file, "file.h5::/path", a pattern of those, a key of the frames'
/// headers, or the path of a data set in each input. Without `read_file`, it is a key.
/// While frames are arriving, the values end where the list does not reach yet.
std::vector<double> read_frame_values(const Source& source, std::string_view option,
                                      const Input& input, NumberReader read_file);

/// A NumberReader that takes one column or row of a text file.
std::vector<double> read_number_file(const std::string& text);

}  // namespace asterism::frames
