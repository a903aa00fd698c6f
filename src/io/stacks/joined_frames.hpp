#pragma once

#include <functional>

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// Calls its second argument for each number below the first, perhaps on several threads.
using ForEach = std::function<void(std::size_t, const std::function<void(std::size_t)>&)>;

/// Opens some frames. It is called again if they hold a file: there can be more files than
/// descriptors.
using FramePart = std::function<std::shared_ptr<const Frames>()>;

/// The options for joining parts into one series of frames.
struct Joining {
  Content content = Content::views;
  ForEach for_each{};
  /// The file that lists the parts, if there is one.
  std::filesystem::path index{};
};

/// The parts one after another. Parts of another shape are refused.
std::shared_ptr<Frames> join_frames(std::string name, std::vector<FramePart> parts,
                                    const Joining& joining = {});

/// The images of TIFF, EDF, CBF, SMV, mar345, Bruker, NumPy, Fit2D mask or MRC files, told apart by
/// their content.
std::shared_ptr<Frames> open_image_files(const std::string& name,
                                         const std::vector<std::filesystem::path>& files,
                                         const Joining& joining = {});

/// The format of a detector's file by its name, whether it is compressed or not.
std::optional<std::string> image_format_of(const std::filesystem::path& path);

}  // namespace asterism::io
