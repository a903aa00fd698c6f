#pragma once

#include <deque>

#include "cryo/maps/view_histogram.hpp"
#include "operations/fourier/insertion/fourier_volume.hpp"
#include "operations/fourier/problem.hpp"
#include "pipeline/sink.hpp"

namespace asterism::fourier {

/// The place of a reconstruction's sums, which it turns into maps: files, or the memory of a Sink
/// for the map and for each half.
class MapSink {
 public:
  MapSink(runtime::Run& run, const FourierVolume& volume, const Problem& problem);

  /// Notes the views of the next map's images, for the preview.
  void add_views(std::span<const io::ParticleImage> images);

  /// Symmetrises and inverts the sums of the next of the problem's classes.
  void write(std::vector<Sums> sums, std::uint64_t particles);

  /// After the last class: draws the preview, and moves the maps into the result.
  void finish(FourierResult& result);

 private:
  /// The whole map, and then its halves. None if the map stays on a GPU.
  std::vector<io::Map> make_maps(std::vector<Sums> sums);

  runtime::Run& run_;
  const FourierVolume& volume_;
  const Problem& problem_;
  std::deque<pipeline::Sink<float>> sinks_;
  /// The FSC of half maps is worked out on the host.
  bool stays_on_gpu_;
  std::vector<ClassMap> written_;
  cryo::ViewHistogram views_;
  io::Picture preview_;
};

}  // namespace asterism::fourier
