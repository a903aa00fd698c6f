#include "operations/backproject/stream.hpp"

#include "codelets/backproject/tasks.hpp"
#include "operations/backproject/backprojector.hpp"
#include "pipeline/root_gather.hpp"
#include "pipeline/tree_sum.hpp"

namespace asterism::backproject {
namespace {

/// Sends finished slabs to their destination.
class ResultRouter {
 public:
  ResultRouter(runtime::Run& run, runtime::Job& job, const SliceStack& geometry, const Plan& plan,
               scan::SliceSink& sink)
      : job_(job), slice_size_(geometry.slice_size()), depth_(plan.staged_slices), sink_(sink) {
    if (!plan.shares_blocks) {
      gather_.emplace(run, job,
                      [&sink, &job](runtime::Job& writing, const std::string& label,
                                    const runtime::Handle* voxels) {
                        sink.submit(writing, {voxels}, unpack<Span>(label), &writing == &job);
                      });
    }
    if (depth_ == 0) return;
    parts_ = {static_cast<std::size_t>(divide_up(geometry.slices.count, depth_)),
              static_cast<std::size_t>(plan.blocks_in_flight),
              static_cast<std::size_t>(depth_) * slice_size_};
  }

  void write(const Span& slab, Ref<float> voxels) {
    if (depth_ == 0) return deliver(slab, voxels);
    for (int first = 0; first < slab.count; first += depth_) {
      const Span slices{slab.first + first, std::min(depth_, slab.count - first)};
      const Ref<float> part = parts_[turn_++];
      job_.submit(CopyTask{voxels, static_cast<std::size_t>(first) * slice_size_,
                           slices.size() * slice_size_, part});
      deliver(slices, part);
    }
  }

  void finish() { gather_ ? gather_->finish() : job_.wait(); }

 private:
  void deliver(const Span& slices, Ref<float> voxels) {
    if (!gather_) return sink_.submit(job_, voxels, slices);
    gather_->deliver(pack(slices), voxels, slices.size() * slice_size_);
  }

  runtime::Job& job_;
  std::size_t slice_size_;
  int depth_;
  scan::SliceSink& sink_;
  runtime::BufferRing<float> parts_;
  std::size_t turn_ = 0;
  /// Not needed if the first rank has all the slabs.
  std::optional<pipeline::RootGather> gather_;
};

runtime::BufferRing<float> make_slabs(const SliceStack& geometry, const Plan& plan) {
  std::size_t turns = 0;
  std::size_t deepest = 0;
  for (const SlicePass& pass : plan.passes) {
    turns += pass.slabs.size();
    deepest = std::max(deepest, pass.slabs.front().size());
  }
  // Staged slabs never cross the bus, so none of their turns calls for pinning.
  return {plan.staged_slices > 0 ? 0 : turns, static_cast<std::size_t>(plan.slabs_held),
          deepest * geometry.slice_size()};
}

/// Takes a rank's share of a plan through the slabs.
class Stream {
 public:
  Stream(runtime::Run& run, const Demand& demand, const Plan& plan, scan::SliceSink& sink)
      : run_(run),
        plan_(plan),
        backprojector_(run, demand, plan),
        slabs_(make_slabs(demand.geometry, plan)),
        router_(run, backprojector_.job(), demand.geometry, plan, sink) {}

  void run() {
    if (plan_.shares_blocks) {
      for (const SlicePass& pass : plan_.passes) share_pass(pass);
    } else {
      deal(plan_.passes, [&](std::span<const SlicePass> passes) { take_passes(passes); });
    }
    backprojector_.drain();
    router_.finish();
    backprojector_.preprocessor().report(run_);
  }

 private:
  /// Calls `take` with each run of units that this rank gets. Returns how many ranks get any.
  template <class Unit, class Take>
  int deal(const std::vector<Unit>& units, Take take) {
    const std::size_t step =
        backprojector_.preprocessor().units_per_claim(units.size(), run_.ranks().count());
    runtime::WorkQueue claims(run_.ranks(), divide_up(units.size(), step));
    for (; const auto claim = claims.next(); backprojector_.make_room()) {
      const auto rest = std::span(units).subspan(*claim * step);
      take(rest.first(std::min(step, rest.size())));
    }
    return claims.active_ranks();
  }

  void queue(std::span<const ViewBlock> blocks) {
    for (const ViewBlock& block : blocks) backprojector_.preprocessor().queue(block.source);
  }

  void submit(const SlicePass& pass, const ViewBlock& block, bool adds, bool writes) {
    const auto slices_before = [&](const ViewBlock* one) {
      return pass.slices.size() * static_cast<std::size_t>(one - pass.blocks.data()) /
             pass.blocks.size();
    };
    const Ref<float> filtered =
        backprojector_.filter(pass, block, slices_before(&block + 1) - slices_before(&block));
    for (std::size_t turn = first_slab_; const Span& slab : pass.slabs) {
      const Ref<float> voxels = slabs_[turn++];
      backprojector_.project(pass, block, filtered, slab, voxels, adds);
      if (writes) router_.write(slab, voxels);
    }
  }

  void take_passes(std::span<const SlicePass> passes) {
    for (const SlicePass& pass : passes) queue(pass.blocks);
    for (const SlicePass& pass : passes) {
      for (const ViewBlock& block : pass.blocks)
        submit(pass, block, &block != &pass.blocks.front(), &block == &pass.blocks.back());
      first_slab_ += pass.slabs.size();
    }
  }

  void share_pass(const SlicePass& pass) {
    bool adds = false;
    const int active_ranks = deal(pass.blocks, [&](std::span<const ViewBlock> blocks) {
      queue(blocks);
      for (const ViewBlock& block : blocks) submit(pass, block, std::exchange(adds, true), false);
    });
    backprojector_.drain();
    pipeline::TreeSum tree(run_.ranks(), backprojector_.job());
    for (const Span& slab : pass.slabs) {
      const Ref<float> voxels = slabs_[first_slab_++];
      tree.add_up<float>(voxels, active_ranks);
      backprojector_.job().begin_group();
      if (run_.ranks().is_root()) router_.write(slab, voxels);
    }
  }

  runtime::Run& run_;
  const Plan& plan_;
  Backprojector backprojector_;
  runtime::BufferRing<float> slabs_;
  std::size_t first_slab_ = 0;
  ResultRouter router_;
};

}  // namespace

void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   scan::SliceSink& sink) {
  Stream(run, demand, plan, sink).run();
}

}  // namespace asterism::backproject
