#include "base/checks.hpp"
#include "codelets/backproject/tasks.hpp"
#include "io/stacks/array_frames.hpp"
#include "operations/backproject/backprojector.hpp"
#include "operations/backproject/problem.hpp"
#include "pipeline/streamed_run.hpp"
#include "pipeline/tree_sum.hpp"
#include "scan/defects/blank_views.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism {
namespace backproject {
namespace {

BackprojectOptions& placeholder_views(BackprojectOptions& options, const ImageShape& shape,
                                      int views) {
  refuse_if(!options.scan.input.empty(), "a stream takes its views from add(), not from an input");
  refuse_if(options.scan.sinograms || options.scan.ring_window,
            "sinograms and ring removal need all the views at once, which a stream does not have");
  refuse_if(!options.centre_x && options.parameter != SliceParameter::x_centre,
            "a stream cannot find the centre before its views arrive; give centre_x");
  refuse_if(options.find_roll,
            "a stream cannot find the roll before its views arrive; give roll_angle");
  refuse_if(!options.scan.views.empty(),
            "a stream takes every view that it is given, and cannot pick views");
  options.scan.input = io::ArrayFrames::awaited(shape, views);
  return options;
}

Plan plan_beside_slices(runtime::Run& run, const Problem& problem) {
  const double bytes = static_cast<double>(problem.header.slice_bytes()) * problem.header.depth();
  run.engine().require_memory(1.5 * bytes, "a stream, which holds all its slices,");
  runtime::Resources rest = run.resources();
  rest.memory -= std::min(static_cast<std::size_t>(bytes), rest.memory / 4 * 3);
  rest.ranks = 1;
  return make_plan(rest, problem.demand);
}

void check_each_came_once(const std::vector<double>& arrivals) {
  for (int view = 0; const double times : arrivals) {
    if (times != 1) fail_input("view {} has come {} times; expected once", view, times);
    ++view;
  }
}

/// The slices of a BackprojectStream. Backprojection is linear, so each batch of views adds to
/// them.
class Arrivals {
 public:
  Arrivals(runtime::Run& run, BackprojectOptions& options, const ImageShape& shape, int views)
      : run_(run),
        problem_(run, placeholder_views(options, shape, views), false),
        beam_check_(run.engine(), problem_.scan),
        plan_(plan_beside_slices(run, problem_)),
        backprojector_(run, problem_.demand, plan_),
        arrivals_(static_cast<std::size_t>(views)) {
    for (const SlicePass& pass : plan_.passes) {
      for (const Span& slab : pass.slabs)
        slabs_.try_emplace(slab.first, slab.size() * problem_.geometry.slice_size());
    }
  }

  [[nodiscard]] Span check(int first, const Array& batch) const {
    const Span views{first, frames().count_in(batch)};
    if (first < 0 || views.count > std::ssize(arrivals_) - first) {
      fail_input("the batch has {} views from number {} on; expected views 0 to {}", views.count,
                 first, arrivals_.size() - 1);
    }
    for (int view = first; view < views.end(); ++view) {
      if (arrivals_[static_cast<std::size_t>(view)] > 0)
        fail_input("view {} has come before", view);
    }
    frames().show(first, batch);
    for (int view = first; view < views.end(); ++view) beam_check_.require_beam(view);
    return views;
  }

  /// Of the batch that was checked last.
  void add(const Span& views) {
    for (const SlicePass& pass : plan_.passes) {
      for (ViewBlock block : pass.blocks) {
        const int first = std::max(block.source.views.first, views.first);
        block.source.views = {first, std::min(block.source.views.end(), views.end()) - first};
        block.layout.views = block.source.views.count;
        if (block.layout.views <= 0) continue;
        backprojector_.preprocessor().queue(block.source);
        const Ref<float> filtered = backprojector_.filter(pass, block, 0);
        for (const Span& slab : pass.slabs)
          backprojector_.project(pass, block, filtered, slab, slabs_.at(slab.first), true);
      }
    }
    backprojector_.drain();
    std::fill_n(arrivals_.begin() + views.first, views.count, 1);
  }

  /// Only a rank that is alone can tell, and so go on after the refusal.
  void check_own_end() const {
    if (run_.ranks().count() == 1) check_each_came_once(arrivals_);
  }

  BackprojectResult finish() {
    const std::vector<double> all = run_.ranks().sum(arrivals_);
    if (run_.ranks().is_root()) check_each_came_once(all);
    scan::SliceSink sink = problem_.open_sink(run_);
    write_slabs(sink);
    backprojector_.preprocessor().report(run_);
    BackprojectResult result = problem_.result(sink.finish());
    run_.finish(codelet_of(problem_.demand.kernel));
    return result;
  }

 private:
  [[nodiscard]] const io::ArrayFrames& frames() const {
    return io::ArrayFrames::of(*problem_.scan.source);
  }

  void write_slabs(scan::SliceSink& sink) {
    runtime::Job job(run_.engine(), run_.stats());
    pipeline::TreeSum tree(run_.ranks(), job);
    for (const SlicePass& pass : plan_.passes) {
      for (const Span& slab : pass.slabs) {
        const Ref<float> voxels = slabs_.at(slab.first);
        tree.add_up<float>(voxels, run_.ranks().count());
        if (run_.ranks().is_root()) sink.submit(job, voxels, slab);
      }
    }
    job.wait();
  }

  runtime::Run& run_;
  Problem problem_;
  scan::BeamCheck beam_check_;
  Plan plan_;
  Backprojector backprojector_;
  /// By their first slice. They start as zeros.
  std::map<int, runtime::Data<float>> slabs_;
  /// For each view: 1 once it has come.
  std::vector<double> arrivals_;
};

}  // namespace
}  // namespace backproject

struct BackprojectStream::State : pipeline::StreamedRun<BackprojectOptions, backproject::Arrivals> {
  using StreamedRun::StreamedRun;
};

BackprojectStream::BackprojectStream(Runtime& runtime, BackprojectOptions options,
                                     const ImageShape& shape, int views, RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), std::move(run), shape, views)) {}

BackprojectStream::~BackprojectStream() = default;
BackprojectStream::BackprojectStream(BackprojectStream&&) noexcept = default;
BackprojectStream& BackprojectStream::operator=(BackprojectStream&&) noexcept = default;

void BackprojectStream::add(int first_view, const Array& views) {
  const backproject::Arrivals& arrivals = state_->work();
  if (views.size == 0) return;
  const Span span = arrivals.check(first_view, views);
  state_->advance([&](backproject::Arrivals& work) { work.add(span); });
}

BackprojectResult BackprojectStream::finish() {
  state_->work().check_own_end();
  return state_->finish();
}

}  // namespace asterism
