#pragma once

#include "runtime/run/engine.hpp"
#include "scan/sampler.hpp"
#include "scan/scan.hpp"

// What is wrong with a scan's flats, pixels, rows and views, and how it is mended.
namespace asterism::scan {

/// The flats and darks of a scan, as they were found. Any may be empty.
struct References {
  io::FrameSet flats;
  io::FrameSet flats_after;
  io::FrameSet darks;
  /// `flats` are frames of the same series as the views, so their numbers say when they were taken.
  bool lie_among_views = false;
};

/// Gives the scan its darks and its series of flats. It leaves out flats without beam, and
/// interpolates between series that differ by more than their noise.
void resolve_flats(runtime::Run& run, References references, Scan& scan);

/// For each series of flats, and in it for each pixel of these rows of the frames: from the means
/// of the flats and of the darks. Dead and stuck pixels are marked, for which a few of the views
/// are read too if the scan `has_views`.
std::vector<PixelResponse> measure_responses(const runtime::Engine& engine, const Scan& scan,
                                             const Span& rows, bool has_views);

/// Refuses responses of which none is good.
void require_open_beam(const std::vector<PixelResponse>& responses, const Scan& scan,
                       const Span& rows);

/// Finds bands of up to three detector rows that are dead or stuck in the flats, which have no good
/// pixel in their own row. From then on the scan's frames are read with those rows interpolated.
void mend_dead_rows(runtime::Run& run, Scan& scan);

/// The same frames, with these bands of rows interpolated as they are read.
std::shared_ptr<const io::Frames> with_rows_mended(std::shared_ptr<const io::Frames> frames,
                                                   const std::vector<Span>& bands);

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
