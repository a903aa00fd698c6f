#pragma once

#include "operations/integrate/curves/curves.hpp"

namespace asterism::integrate {

/// A NeXus file of curves or cakes, which lie where pyFAI puts them in its own files.
class NexusCurves {
 public:
  virtual ~NexusCurves() = default;

  /// From any thread. The cells count the bins of the problem's curves.
  virtual void write(std::size_t first_cell, const Curves& curves) = 0;
  /// Of a followed scan, once all the problem's curves are written: lets others read them.
  virtual void publish() {}
  virtual void finish() = 0;
};

/// Null if the output is of another kind.
std::unique_ptr<NexusCurves> make_nexus_curves(runtime::Run& run, const Problem& problem);

}  // namespace asterism::integrate
