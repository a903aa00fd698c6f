#pragma once

#include "io/stacks/frames.hpp"
#include "pipeline/arrays.hpp"

// A caller's arrays as Frames.
namespace asterism::pipeline {

/// The shape and number of a stream's images, as known before they arrive.
struct StreamShape {
  ImageShape image;
  /// How many there will be, or enough that the machine alone decides the size of a batch.
  int count;
};

/// Of an input that is an array.
std::shared_ptr<const io::Frames> frames_of(const Input& input);

/// A description of a stream's frames, to check and plan with. They cannot be read.
std::shared_ptr<const io::Frames> placeholder_frames(const StreamShape& stream);

/// A batch of a stream. Refuses one of another shape or type.
io::StridedImages images_of_batch(const Array& batch, const StreamShape& stream);

/// A series of which only the frames from `first` on can be read, and those are these images.
std::shared_ptr<const io::Frames> frames_of(io::StridedImages images, std::string name,
                                            int first = 0);

}  // namespace asterism::pipeline
