#pragma once

#include "fuzz/examples.hpp"

// Each reads one description of a detector, and then masks and places its pixels.

namespace fuzz {

void place_named_detector(const std::string& poni_file);
examples::Files named_detector_examples();

void place_by_spline(const std::string& file);
examples::Files spline_examples();

void place_by_offsets(const std::string& file);
examples::Files offset_examples();

/// HDF5 reads the bytes of such a file, so its items are varied instead. Each line has an item's
/// name, its sides, a colon and its values.
void place_by_detector_file(const std::string& list);
examples::Files detector_file_examples();

}  // namespace fuzz
