#include "backproject/stream.hpp"

#include "backproject/projector.hpp"
#include "codelets/backproject/tasks.hpp"
#include "runtime/courier.hpp"

namespace asterism::backproject {
namespace {

/// Sends finished slabs to their destination.
class Outlet {
 public:
  Outlet(runtime::Run& run, runtime::Job& job, const Geometry& geometry, const Plan& plan,
         scan::Destination& destination)
      : job_(job),
        slice_size_(geometry.slice_size()),
        depth_(plan.staged_slices),
        courier_(
            run, job,
            [&destination](runtime::Job& writing, const std::string& label,
                           const runtime::Handle* voxels) {
              writing.submit(scan::WriteTask{&destination, {voxels}, runtime::unpack<Span>(label)});
            }) {
    if (depth_ == 0) return;
    parts_ = {static_cast<std::size_t>(divide_up(geometry.slices.count, depth_)),
              static_cast<std::size_t>(plan.pieces_in_flight),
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

  void finish() { courier_.finish(); }

 private:
  void deliver(const Span& slices, Ref<float> voxels) {
    courier_.deliver(runtime::pack(slices), voxels, slices.size() * slice_size_);
  }

  runtime::Job& job_;
  std::size_t slice_size_;
  int depth_;
  runtime::Ring<float> parts_;
  std::size_t turn_ = 0;
  runtime::Courier courier_;
};

runtime::Ring<float> make_slabs(const Geometry& geometry, const Plan& plan) {
  std::size_t turns = 0;
  std::size_t deepest = 0;
  for (const Pass& pass : plan.passes) {
    turns += pass.slabs.size();
    deepest = std::max(deepest, pass.slabs.front().size());
  }
  // Staged slabs never cross the bus, so none of their turns calls for pinning.
  return {plan.staged_slices > 0 ? 0 : turns, static_cast<std::size_t>(plan.slabs_held),
          deepest * geometry.slice_size()};
}

}  // namespace

void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   scan::Destination& destination) {
  Projector projector(run, demand, plan);
  runtime::Ring<float> slabs = make_slabs(demand.geometry, plan);
  Outlet outlet(run, projector.job(), demand.geometry, plan, destination);
  std::size_t first_slab = 0;
  const auto submit = [&](const Pass& pass) {
    const auto slices_done_after = [&](std::size_t pieces) {
      return pass.slices.size() * pieces / pass.pieces.size();
    };
    for (std::size_t i = 0; i < pass.pieces.size(); ++i) {
      const Piece& piece = pass.pieces[i];
      const Ref<float> filtered =
          projector.filter(pass, piece, slices_done_after(i + 1) - slices_done_after(i));
      for (std::size_t k = 0; k < pass.slabs.size(); ++k) {
        projector.project(pass, piece, filtered, pass.slabs[k], slabs[first_slab + k], i > 0);
        if (i + 1 == pass.pieces.size()) outlet.write(pass.slabs[k], slabs[first_slab + k]);
      }
    }
    first_slab += pass.slabs.size();
  };

  scan::Preprocessor& preprocessor = projector.preprocessor();
  const std::size_t step = preprocessor.units_per_claim(plan.passes.size(), run.ranks().count());
  runtime::Deal deal(run.ranks(), divide_up(plan.passes.size(), step));
  for (; const auto claim = deal.next(); projector.make_room()) {
    const auto rest = std::span(plan.passes).subspan(*claim * step);
    const auto passes = rest.first(std::min(step, rest.size()));
    for (const Pass& pass : passes) {
      for (const Piece& piece : pass.pieces) preprocessor.queue(piece.block);
    }
    std::ranges::for_each(passes, submit);
  }
  projector.drain();
  outlet.finish();
  preprocessor.report(run);
}

}  // namespace asterism::backproject
