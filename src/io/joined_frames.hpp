#pragma once

#include <functional>

#include "io/frames.hpp"

namespace asterism::io {

/// Calls its second argument for each number below the first, perhaps on several threads.
using ForEach = std::function<void(std::size_t, const std::function<void(std::size_t)>&)>;

struct FramePart {
  /// May be called again: there can be more files than descriptors.
  std::function<std::shared_ptr<const Frames>()> open;
  int first = 0;
  /// By default up to the end.
  std::optional<int> count{};
};

/// The parts one after another. Parts of another shape or pixel type are refused. `index` is the
/// file that lists them, if there is one.
std::shared_ptr<Frames> join_frames(std::string name, std::vector<FramePart> parts,
                                    const ForEach& for_each = {},
                                    const std::filesystem::path& index = {});

}  // namespace asterism::io
