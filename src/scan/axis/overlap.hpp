#pragma once

#include <vector>

namespace asterism::scan {

/// For half acquisition: weights from 0 to 2 for `count` columns, starting at `first`. Where
/// opposite views overlap, each fades out as the other fades in.
std::vector<float> overlap_weights(double axis, int width, int first, int count);

/// Refuses an axis that leaves no overlap.
void check_overlap(double axis, int width);

/// Refuses views of which too many have no opposite.
void check_whole_turn(const std::vector<double>& angles);

}  // namespace asterism::scan
