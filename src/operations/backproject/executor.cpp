#include "operations/backproject/executor.hpp"

#include "base/fail.hpp"
#include "codelets/backproject/tasks.hpp"
#include "pipeline/tree_sum.hpp"
#include "scan/angles.hpp"

namespace asterism::backproject {
namespace {

scan::SliceGrid grid_of(const SliceStack& geometry) {
  return {{geometry.x.from, geometry.y.from},
          {geometry.x.step, geometry.y.step},
          geometry.field_of_view / 2};
}

ViewBatch::Part part_of(const SlicePass& pass, std::size_t block) {
  const auto slices_before = [&](std::size_t i) {
    return pass.slices.size() * i / pass.blocks.size();
  };
  return {&pass, pass.blocks[block], slices_before(block + 1) - slices_before(block),
          block + 1 == pass.blocks.size()};
}

std::vector<scan::Block> blocks_of(const Plan& plan) {
  std::vector<scan::Block> blocks;
  for (const SlicePass& pass : plan.passes) {
    for (const ViewBlock& block : pass.blocks) blocks.push_back(block.source);
  }
  return blocks;
}

int most_views(const Plan& plan) {
  int most = 0;
  for (const scan::Block& block : blocks_of(plan)) most = std::max(most, block.views.count);
  return most;
}

std::size_t most_filtered(const Plan& plan) {
  std::size_t most = 0;
  for (const SlicePass& pass : plan.passes) {
    for (const ViewBlock& block : pass.blocks) most = std::max(most, block.layout.size());
  }
  return most;
}

}  // namespace

Executor::Executor(runtime::Run& run, const Problem& problem, Plan plan)
    : ExecutorBase(run, problem, codelet_of(problem.kernel),
                   static_cast<std::size_t>(plan.blocks_in_flight),
                   {0, static_cast<std::uint64_t>(problem.geometry.slices.count), "slices"}),
      plan_(std::move(plan)),
      sink_(run, problem.name, problem.header, problem.options.format, grid_of(problem.geometry),
            problem.options.into, problem.options.scan.input),
      preprocessor_(job_, problem.scan, blocks_of(plan_), plan_.blocks_in_flight,
                    plan_.read_ahead_bytes),
      lines_(0, static_cast<std::size_t>(plan_.blocks_in_flight), preprocessor_.line_capacity()),
      filtered_(0, static_cast<std::size_t>(plan_.blocks_in_flight), most_filtered(plan_)),
      scratch_(0, std::max<std::size_t>(job_.machine().gpus.size(), 1),
               problem.gridding.scratch_size(most_views(plan_))) {
  const bool stays_on_gpu = sink_.stays_on_gpu(job_);
  if (stays_on_gpu) plan_.staged_slices = 0;
  std::size_t turns = 0;
  std::size_t deepest = 0;
  for (const SlicePass& pass : plan_.passes) {
    turns += pass.slabs.size();
    deepest = std::max(deepest, pass.slabs.front().size());
  }
  // Only slabs that cross the bus are worth pinning.
  slabs_ = {stays_on_gpu || plan_.staged_slices > 0 ? 0 : turns,
            static_cast<std::size_t>(plan_.slabs_held), deepest * sink_.slice_size()};
  if (plan_.staged_slices > 0) {
    stages_ = {
        static_cast<std::size_t>(divide_up(problem.geometry.slices.count, plan_.staged_slices)),
        static_cast<std::size_t>(plan_.blocks_in_flight),
        static_cast<std::size_t>(plan_.staged_slices) * sink_.slice_size()};
  }
  if (problem.stream) {
    shared_passes_ = plan_.passes;
    arrivals_.resize(problem.scan.angles.size());
    const runtime::PauseWorkers pause;
    beam_check_.emplace(run.engine(), problem.scan);
  } else {
    sink_.open(!plan_.shares_blocks);
  }
  if (plan_.shares_blocks || sink_.is_written_by_each_rank()) return;
  gather_.emplace(
      run, job_,
      [this](runtime::Job& job, const std::string& label, const runtime::Handle* voxels) {
        sink_.submit(job, {voxels}, unpack<Span>(label), &job == &job_);
      });
}

Executor::Batch Executor::batch_of(const Array& views, int first) const {
  const io::StridedImages images = images_of_batch(views, problem_.stream.value());
  if (first < 0 || images.count > std::ssize(arrivals_) - first) {
    fail_input("the batch has {} views from number {} on; expected views 0 to {}", images.count,
               first, arrivals_.size() - 1);
  }
  Batch batch{{}, with_views(problem_.scan, first, images), {first, images.count}};
  for (int view = first; view < batch.views.end(); ++view) {
    if (arrivals_[static_cast<std::size_t>(view)] > 0) fail_input("view {} has come before", view);
  }
  beam_check_.value().require_beam(batch.source.value(), batch.views);
  for (const SlicePass& pass : plan_.passes) {
    for (ViewBlock block : pass.blocks) {
      Span& own = block.source.views;
      own = {std::max(own.first, first),
             std::min(own.end(), batch.views.end()) - std::max(own.first, first)};
      block.layout.views = own.count;
      if (own.count > 0) batch.parts.push_back({&pass, block, 0, false});
    }
  }
  return batch;
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  if (round == (plan_.shares_blocks ? plan_.passes.size() : 1)) return {};
  std::span<const SlicePass> passes = plan_.passes;
  if (plan_.shares_blocks) shared_passes_ = passes = passes.subspan(round, 1);
  // A rank claims a run of whole passes, or of one pass's blocks.
  const std::size_t units = plan_.shares_blocks ? passes[0].blocks.size() : passes.size();
  const std::size_t step = preprocessor_.units_per_claim(units, run_.ranks().count());
  std::vector<Batch> batches(divide_up(units, step));
  for (std::size_t i = 0; i < passes.size(); ++i) {
    for (std::size_t block = 0; block < passes[i].blocks.size(); ++block)
      batches[(plan_.shares_blocks ? block : i) / step].parts.push_back(part_of(passes[i], block));
  }
  return batches;
}

std::pair<std::size_t, bool> Executor::open(const SlicePass& pass) {
  const auto [entry, is_new] = open_passes_.try_emplace(&pass, slab_turn_);
  if (is_new) slab_turn_ += pass.slabs.size();
  return {entry->second, !is_new};
}

void Executor::add(const Batch& batch) {
  std::fill_n(arrivals_.begin() + batch.views.first, batch.views.count, 1);
  for (const ViewBatch::Part& part : batch.parts)
    preprocessor_.queue(part.block.source, batch.source ? *batch.source : problem_.scan);
  for (const auto& [pass, block, slices, ends_pass] : batch.parts) {
    const Ref<float> filtered = filter(*pass, block, limiter_.next(slices));
    auto [turn, adds] = open(*pass);
    for (const Span& slab : pass->slabs) {
      const Ref<float> voxels = slabs_[turn++];
      project(*pass, block, filtered, slab, voxels, adds);
      if (!plan_.shares_blocks && ends_pass) write_slab(slab, voxels);
    }
  }
}

Ref<float> Executor::filter(const SlicePass& pass, const ViewBlock& block, std::size_t slot) {
  const runtime::ConsumerHint consumer{
      &codelet_of(problem_.kernel), problem_.work_of(block.source.views.count, pass.slices.count)};
  const scan::LineIntegrals lines = preprocessor_.submit_next(lines_[slot], consumer);
  const RowSetting& setting = pass.setting;
  const FilterTables& tables = tables_for(setting);
  if (const ConeViews* cone = setting.cone) {
    job_.submit(ConeWeightingTask{lines_[slot],
                                  tables.weighted_views,
                                  block.source.views.first,
                                  {lines, block.source.rows.first, problem_.scan.height,
                                   cone->vectors.geometry.beam == BeamShape::parallel,
                                   cone->weights.redundancy}},
                consumer);
  }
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

void Executor::project(const SlicePass& pass, const ViewBlock& block, Ref<float> filtered,
                       const Span& slab, Ref<float> voxels, bool adds) {
  VoxelBox box = problem_.geometry.box_of(slab);
  box.u_origin -= block.first_column;
  box.v_origin -= block.source.rows.first;
  // The ramp gives attenuation per pixel of the views.
  const int bin = problem_.options.filter == RampWindow::none ? 1 : problem_.scan.bin;
  const ConeViews* cone = pass.setting.cone;
  const auto scale = static_cast<float>(
      cone != nullptr ? 1 / cone->vectors.value_length
                      : box.tilt.sine / bin / problem_.options.scan.pixel_size.value_or(1));
  const ProjectionTarget target{
      filtered, (slab.first - pass.slices.first) / slice_group,
      views_,   block.source.views.first,
      voxels,   {.layout = block.layout, .box = box, .scale = scale, .adds = adds}};
  if (cone != nullptr) {
    return submit_cone(job_, problem_.kernel, target, tables_for(pass.setting).maps,
                       cone->vectors.geometry.beam == BeamShape::fan, cone->weights.magnification);
  }
  if (problem_.kernel != Kernel::gridding) return submit_projection(job_, problem_.kernel, target);
  if (!corrections_) corrections_.emplace(window_corrections(box, problem_.gridding));
  job_.submit(GriddingTask{target, problem_.gridding, *corrections_, scratch_[scratch_turn_++]});
}

const Executor::FilterTables& Executor::tables_for(const RowSetting& setting) {
  const auto known = std::ranges::find(tables_, setting, &FilterTables::setting);
  if (known != tables_.end()) return *known;
  const ConeWeights* cone = setting.cone != nullptr ? &setting.cone->weights : nullptr;
  return tables_.emplace_back(FilterTables{
      setting,
      runtime::Data(cone != nullptr ? cone->view_weights
                                    : scan::Coverage(problem_.scan.angles, setting.period).weights),
      runtime::Data(setting.column_weights(problem_.scan.width)),
      runtime::Data(filter_response(problem_.options.filter, setting.length)),
      runtime::Data(cone != nullptr ? cone->views : std::vector<WeightedView>()),
      runtime::Data(cone != nullptr ? cone->maps : std::vector<projector::PixelMap>())});
}

void Executor::write_slab(const Span& slab, Ref<float> voxels) {
  const std::size_t size = sink_.slice_size();
  const int depth = plan_.staged_slices > 0 ? plan_.staged_slices : slab.count;
  for (int first = 0; first < slab.count; first += depth) {
    const Span slices{slab.first + first, std::min(depth, slab.count - first)};
    Ref<float> part = voxels;
    if (plan_.staged_slices > 0) {
      part = stages_[stage_turn_++];
      job_.submit(
          CopyTask{voxels, static_cast<std::size_t>(first) * size, slices.size() * size, part});
    }
    gather_ ? gather_->deliver(pack(slices), part, slices.size() * size)
            : sink_.submit(job_, part, slices);
  }
}

void Executor::end_round(const runtime::WorkQueue& queue) {
  limiter_.drain();
  if (gather_) gather_->finish();
  if (!plan_.shares_blocks) return;
  if (problem_.stream) {
    arrivals_ = run_.ranks().sum(arrivals_);
    sink_.open();
  }
  pipeline::TreeSum sum(run_.ranks(), job_, queue);
  for (const SlicePass& pass : shared_passes_) {
    for (std::size_t turn = open(pass).first; const Span& slab : pass.slabs) {
      const Ref<float> voxels = slabs_[turn++];
      const bool holds_sum = sum.add_up<float>(voxels);
      job_.begin_group();
      if (holds_sum) write_slab(slab, voxels);
    }
  }
}

void Executor::check_complete() const {
  for (int view = 0; const double times : arrivals_) {
    if (times != 1) fail_input("view {} has come {} times; expected once", view, times);
    ++view;
  }
}

BackprojectResult Executor::summarise() {
  preprocessor_.report(run_);
  sink_.collect();
  const SliceStack& geometry = problem_.geometry;
  return {geometry.x.count,
          geometry.y.count,
          geometry.slices.count,
          geometry.centre[0],
          {},
          geometry.centre[1],
          roll_angle_of(problem_.options)};
}

}  // namespace asterism::backproject
