#include "operations/backproject/backprojector.hpp"

#include "codelets/backproject/tasks.hpp"
#include "scan/angles.hpp"

namespace asterism::backproject {
namespace {

using runtime::Data;

std::vector<scan::Block> blocks_of(const Plan& plan) {
  std::vector<scan::Block> blocks;
  for (const SlicePass& pass : plan.passes) {
    for (const ViewBlock& block : pass.blocks) blocks.push_back(block.source);
  }
  return blocks;
}

std::size_t most_filtered(const Plan& plan) {
  std::size_t most = 0;
  for (const SlicePass& pass : plan.passes) {
    for (const ViewBlock& block : pass.blocks) most = std::max(most, block.layout.size());
  }
  return most;
}

}  // namespace

Backprojector::Backprojector(runtime::Job& job, const Problem& problem, const Plan& plan)
    : problem_(problem),
      job_(job),
      preprocessor_(job, problem.scan,
                    {blocks_of(plan), plan.blocks_in_flight, plan.read_ahead_bytes}),
      views_(problem.geometry.views),
      lines_(0, static_cast<std::size_t>(plan.blocks_in_flight), preprocessor_.line_capacity()),
      filtered_(0, static_cast<std::size_t>(plan.blocks_in_flight), most_filtered(plan)) {}

Ref<float> Backprojector::filter(const SlicePass& pass, const ViewBlock& block, std::size_t slot) {
  const runtime::ConsumerHint consumer{
      &codelet_of(problem_.kernel),
      static_cast<double>(problem_.geometry.slice_size() * pass.slices.size() *
                          block.source.views.size())};
  const scan::LineIntegrals lines = preprocessor_.submit_next(lines_[slot], consumer);
  const RowSetting& setting = pass.setting;
  const FilterTables& tables = tables_for(setting);
  // Level slices are interpolated between the rows before the filter, once for all views' sums.
  const Linear rows = problem_.geometry.box_of(pass.slices).detector_map({1, 0}).v;
  const bool is_grouped = block.layout.is_grouped;
  job_.submit(FilterTask{lines_[slot],
                         tables.view_weights,
                         block.source.views.first,
                         tables.column_weights,
                         tables.response,
                         filtered_[slot],
                         {.lines = lines,
                          .lead = setting.lead,
                          .extended_width = setting.extended_width,
                          .first_line = is_grouped ? rows.first - block.source.rows.first : 0,
                          .line_step = is_grouped ? rows.z : 1,
                          .length = setting.length,
                          .repeats_edges = !problem_.options.zero_padding,
                          .first_column = block.first_column + setting.lead,
                          .layout = block.layout}},
              consumer);
  return filtered_[slot];
}

void Backprojector::project(const SlicePass& pass, const ViewBlock& block, Ref<float> filtered,
                            const Span& slab, Ref<float> voxels, bool adds) {
  VoxelBox box = problem_.geometry.box_of(slab);
  box.u_origin -= block.first_column;
  box.v_origin -= block.source.rows.first;
  // The ramp gives attenuation per pixel of the views.
  const int bin = problem_.options.filter == RampWindow::none ? 1 : problem_.scan.bin;
  const auto scale =
      static_cast<float>(box.tilt.sine / bin / problem_.options.scan.pixel_size.value_or(1));
  submit_projection(job_, problem_.kernel,
                    {filtered,
                     (slab.first - pass.slices.first) / slice_group,
                     views_,
                     block.source.views.first,
                     voxels,
                     {.layout = block.layout, .box = box, .scale = scale, .adds = adds}});
}

const Backprojector::FilterTables& Backprojector::tables_for(const RowSetting& setting) {
  const auto known = std::ranges::find(tables_, setting, &FilterTables::setting);
  if (known != tables_.end()) return *known;
  return tables_.emplace_back(
      FilterTables{setting, Data(scan::Coverage(problem_.scan.angles, setting.period).weights),
                   Data(setting.column_weights(problem_.scan.width)),
                   Data(filter_response(problem_.options.filter, setting.length))});
}

}  // namespace asterism::backproject
