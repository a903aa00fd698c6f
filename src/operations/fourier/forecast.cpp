#include "operations/fourier/forecast.hpp"

#include <numbers>

#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/problem.hpp"

namespace asterism::fourier {
namespace {

runtime::Forecast forecast_insertion(const MapGeometry& geometry, const ImageGrid& grid,
                                     double images, int spectra_per_image) {
  const double spectra = images * spectra_per_image;
  const double section = std::numbers::pi * geometry.radius * geometry.radius / 2;
  const double thickness = geometry.interpolation == Interpolation::blob ? 2 * geometry.reach : 1;
  const double pixels = spectra * grid.padded_box * grid.padded_box;
  const double bytes = images * grid.box * grid.box * sizeof(float);
  return {{grid.beam_mask
               ? runtime::Forecast::Work{&SplitBeamsTask::codelet, pixels * grid.beam_mask->sectors}
               : runtime::Forecast::Work{&TransformTask::codelet, pixels},
           {&insertion_codelet(geometry), spectra * section * thickness}},
          bytes,
          bytes};
}

runtime::Forecast forecast_maps(const Problem& problem) {
  const MapGeometry& geometry = problem.geometry;
  const auto parts = static_cast<double>(problem.parts());
  const double maps = 2 * parts - 1;
  const double voxels = parts * static_cast<double>(count_bricks(geometry.radius) * brick_voxels);
  const double columns = boxes_of(geometry).columns();
  const double lines = maps * geometry.padded_box;
  const double map_bytes = maps * std::pow(geometry.box, 3) * sizeof(float);
  const double plane_bytes = 2 * geometry.radius * geometry.box * columns * sizeof(Complex);
  runtime::Forecast forecast{{{&ClearTask::codelet, voxels},
                              {&SurveyTask::codelet, voxels},
                              {&InvertYTask::codelet, lines * 2 * geometry.radius * columns},
                              {&InvertZTask::codelet, lines * geometry.box * columns},
                              {&InvertXTask::codelet, lines * geometry.box * geometry.box}},
                             2 * map_bytes,
                             map_bytes,
                             voxels / brick_voxels * sizeof(Brick) + plane_bytes,
                             problem.options.output.empty() ? 0 : map_bytes};
  for (const std::vector<SymmetryOp>& pass : problem.symmetry_passes.passes)
    forecast.work.push_back({&SuperposeTask::codelet, voxels * reads_per_voxel(pass)});
  return forecast;
}

}  // namespace

runtime::Forecast forecast_for(const Problem& problem) {
  return forecast_maps(problem).part(static_cast<double>(problem.classes.size())) +
         forecast_insertion(problem.geometry, problem.sampling.grids().front(),
                            static_cast<double>(problem.particles),
                            problem.sampling.spectra_per_image());
}

runtime::Forecast least_forecast(const FourierOptions& options) {
  constexpr double longest_row_bytes = 600;
  constexpr int small_box = 64;
  std::error_code error;
  const auto bytes = static_cast<double>(std::filesystem::file_size(options.input.name, error));
  if (error || options.class_number || !options.selection.rows.empty() ||
      !options.selection.values.empty())
    return {};
  FourierOptions usual;
  usual.interpolation = options.interpolation;
  return forecast_insertion(MapGeometry(usual, small_box, 1), {small_box, small_box},
                            bytes / longest_row_bytes / (options.subset ? 2 : 1), 1);
}

}  // namespace asterism::fourier
