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

Backprojector::Backprojector(runtime::Run& run, const Demand& demand, const Plan& plan)
    : demand_(demand),
      blocks_(blocks_of(plan)),
      responses_(
          scan::Preprocessor::responses_for(run.engine(), demand.scan, blocks_, demand.has_views)),
      job_(run.engine(), run.stats()),
      preprocessor_(job_, demand.scan, responses_,
                    {blocks_, plan.blocks_in_flight, plan.read_ahead_bytes}),
      views_(demand.geometry.views),
      limiter_(
          job_,
          {static_cast<std::size_t>(plan.blocks_in_flight),
           {.total = static_cast<std::uint64_t>(demand.geometry.slices.count), .unit = "slices"},
           run.options().progress,
           [this, size = most_filtered(plan)] {
             return BlockBuffers{Data<float>(preprocessor_.line_capacity()), Data<float>(size)};
           }}) {}

Ref<float> Backprojector::filter(const SlicePass& pass, const ViewBlock& block,
                                 std::size_t slices) {
  const BlockBuffers& buffers = limiter_.next(slices);
  const runtime::ConsumerHint consumer{
      &codelet_of(demand_.kernel),
      static_cast<double>(demand_.geometry.slice_size() * pass.slices.size() *
                          block.source.views.size())};
  const scan::LineIntegrals lines = preprocessor_.submit_next(buffers.lines, consumer);
  const RowSetting& setting = pass.setting;
  const FilterTables& tables = tables_for(setting);
  // Level slices are interpolated between the rows before the filter, once for all views' sums.
  const Linear rows = demand_.geometry.box_of(pass.slices).detector_map({1, 0}).v;
  const bool is_grouped = block.layout.is_grouped;
  job_.submit(FilterTask{buffers.lines,
                         tables.view_weights,
                         block.source.views.first,
                         tables.column_weights,
                         tables.response,
                         buffers.filtered,
                         {.lines = lines,
                          .lead = setting.lead,
                          .extended_width = setting.extended_width,
                          .first_line = is_grouped ? rows.first - block.source.rows.first : 0,
                          .line_step = is_grouped ? rows.z : 1,
                          .length = setting.length,
                          .repeats_edges = !demand_.options.zero_padding,
                          .first_column = block.first_column + setting.lead,
                          .layout = block.layout}},
              consumer);
  return buffers.filtered;
}

void Backprojector::project(const SlicePass& pass, const ViewBlock& block, Ref<float> filtered,
                            const Span& slab, Ref<float> voxels, bool adds) {
  VoxelBox box = demand_.geometry.box_of(slab);
  box.u_origin -= block.first_column;
  box.v_origin -= block.source.rows.first;
  // The ramp gives attenuation per pixel of the views.
  const int bin = demand_.options.filter == RampWindow::none ? 1 : demand_.scan.bin;
  const auto scale =
      static_cast<float>(box.tilt.sine / bin / demand_.options.scan.pixel_size.value_or(1));
  submit_projection(job_, demand_.kernel,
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
      FilterTables{setting, Data(scan::Coverage(demand_.scan.angles, setting.period).weights),
                   Data(setting.column_weights(demand_.scan.width)),
                   Data(filter_response(demand_.options.filter, setting.length))});
}

}  // namespace asterism::backproject
