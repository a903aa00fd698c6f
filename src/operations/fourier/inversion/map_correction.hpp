#pragma once

#include <vector>

#include "codelets/fourier/inversion/correct.hpp"
#include "io/images/map.hpp"
#include "operations/fourier/inversion/inversion.hpp"
#include "operations/fourier/problem.hpp"
#include "pipeline/sink.hpp"

namespace asterism::fourier {

/// The gridding correction, which undoes what interpolation in Fourier space does to the map, and
/// gives it its scale.
class MapCorrection {
 public:
  MapCorrection(runtime::Job& job, const Problem& problem);

  [[nodiscard]] io::Map assemble(const std::vector<MapRows>& map_rows) const;

  /// The same into a View on a GPU, for which the sink has said stays_on_gpu().
  void assemble_on_gpu(const std::vector<MapRows>& map_rows, pipeline::Sink<float>& sink) const;

 private:
  [[nodiscard]] RadialCorrection tables() const {
    return {gain_.data(), outside_.empty() ? nullptr : outside_.data(), gain_.size()};
  }

  /// Calls body(z, y, distances) for each row, where distances[x] is a voxel's squared radius.
  template <class Body>
  void for_each_row(const Body& body) const;

  /// The mean of value(z, y, x, squared radius), with weight(squared radius).
  template <class Value, class Weight>
  double mean_of(const Value& value, const Weight& weight) const;

  runtime::Job& job_;
  const Problem& problem_;
  const MapGeometry& geometry_ = problem_.geometry;
  /// By squared radius: a voxel's factor, and how far it is blended into the mean of the outside.
  std::vector<float> gain_;
  std::vector<float> outside_;
};

}  // namespace asterism::fourier
