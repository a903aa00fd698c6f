#pragma once

#include "scan/sampler.hpp"

namespace asterism::scan {

/// The stored numbers of the views that show no beam or no sample, between views that do.
/// `stored_bytes`, for each of the frames, spare unpacking those that are as long as the others.
std::vector<int> find_blank_views(const runtime::Engine& engine, const Scan& given,
                                  std::span<const std::uint32_t> stored_bytes);

/// The check for beam in a stream, whose views cannot be compared with each other or left out.
class BeamCheck {
 public:
  BeamCheck(const runtime::Engine& engine, Scan scan);

  /// Refuses a view that lets next to nothing through anywhere.
  void require_beam(const Scan& batch, const Span& views) const;

 private:
  Scan scan_;
  Sampler middle_row_;
  Sampler all_rows_;
};

}  // namespace asterism::scan
