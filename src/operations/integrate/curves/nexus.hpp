#pragma once

#include "base/files/output_file.hpp"
#include "operations/integrate/curves/curves.hpp"

namespace asterism::integrate {

/// A NeXus file of a stack's patterns, which lie where pyFAI puts them in its own files.
class NexusCurves {
 public:
  NexusCurves(const OutputFile& file, const Problem& problem);

  /// From any thread.
  void write(std::size_t first_cell, const Curves& curves) const;

 private:
  const OutputFile& file_;
  /// Where each array starts in the file.
  std::uint64_t intensities_, errors_, signals_, normalisations_, variances_, counts_;
};

}  // namespace asterism::integrate
