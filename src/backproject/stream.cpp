#include "backproject/stream.hpp"

#include <deque>

#include "codelets/backproject/tasks.hpp"
#include "runtime/window.hpp"
#include "scan/angles.hpp"
#include "scan/preprocessor.hpp"
#include "scan/responses.hpp"

namespace asterism::backproject {
namespace {

using runtime::Data;

struct PieceBuffers {
  Data<float> lines;
  Data<float> filtered;
};

/// The tables of one RowSetting.
struct FilterTables {
  RowSetting setting;
  Data<float> view_weights;
  Data<float> column_weights;
  Data<float> response;
};

class Projector {
 public:
  Projector(runtime::Job& job, const Demand& demand)
      : job_(job), demand_(demand), views_(demand.geometry.views) {}

  [[nodiscard]] runtime::Sequel sequel_of(const Pass& pass, const Piece& piece) const {
    return {&codelet_of(demand_.kernel),
            static_cast<double>(demand_.geometry.slice_size() * pass.slices.size() *
                                piece.block.views.size())};
  }

  void filter(const Pass& pass, const Piece& piece, const scan::Lines& lines,
              const PieceBuffers& buffers) {
    const RowSetting& setting = pass.setting;
    const FilterTables& tables = tables_for(setting);
    // Level slices are interpolated between the rows before the filter, once for all views' sums.
    const Linear rows = demand_.geometry.box_of(pass.slices).landing({1, 0}).v;
    const bool is_grouped = piece.layout.is_grouped;
    job_.submit(FilterTask{buffers.lines,
                           tables.view_weights,
                           piece.block.views.first,
                           tables.column_weights,
                           tables.response,
                           buffers.filtered,
                           {.lines = lines,
                            .lead = setting.lead,
                            .extended_width = setting.extended_width,
                            .first_line = is_grouped ? rows.first - piece.block.rows.first : 0,
                            .line_step = is_grouped ? rows.z : 1,
                            .length = setting.length,
                            .repeats_edges = !demand_.options.zero_padding,
                            .first_column = piece.first_column + setting.lead,
                            .layout = piece.layout}},
                sequel_of(pass, piece));
  }

  void project(const Pass& pass, const Piece& piece, const PieceBuffers& buffers, const Span& slab,
               Ref<float> voxels) {
    Box box = demand_.geometry.box_of(slab);
    box.u_origin -= piece.first_column;
    box.v_origin -= piece.block.rows.first;
    const auto scale =
        static_cast<float>(box.tilt.sine / demand_.options.scan.pixel_size.value_or(1));
    submit_projection(job_, demand_.kernel,
                      {buffers.filtered,
                       (slab.first - pass.slices.first) / slice_group,
                       views_,
                       piece.block.views.first,
                       voxels,
                       {.layout = piece.layout,
                        .box = box,
                        .scale = scale,
                        .adds = &piece != &pass.pieces.front()}});
  }

 private:
  const FilterTables& tables_for(const RowSetting& setting) {
    if (tables_.empty() || tables_.back().setting != setting) {
      tables_.push_back({setting, Data(scan::Coverage(demand_.scan.angles, setting.period).weights),
                         Data(setting.column_weights(demand_.scan.width)),
                         Data(filter_response(demand_.options.filter, setting.length))});
    }
    return tables_.back();
  }

  runtime::Job& job_;
  const Demand& demand_;
  Data<Turn> views_;
  std::deque<FilterTables> tables_;
};

struct Extent {
  std::vector<scan::Block> blocks;
  std::size_t slabs = 0;
  std::size_t deepest_slab = 0;
  std::size_t most_filtered = 0;

  explicit Extent(const Plan& plan) {
    for (const Pass& pass : plan.passes) {
      slabs += pass.slabs.size();
      deepest_slab = std::max(deepest_slab, pass.slabs.front().size());
      for (const Piece& piece : pass.pieces) {
        blocks.push_back(piece.block);
        most_filtered = std::max(most_filtered, piece.layout.size());
      }
    }
  }
};

/// Sends finished slabs to their destination.
class Outlet {
 public:
  Outlet(runtime::Job& job, const Geometry& geometry, const Plan& plan,
         scan::Destination& destination)
      : job_(job),
        slice_size_(geometry.slice_size()),
        depth_(plan.staged_slices),
        destination_(destination) {
    if (depth_ == 0) return;
    parts_ = {static_cast<std::size_t>(divide_up(geometry.slices.count, depth_)),
              static_cast<std::size_t>(plan.pieces_in_flight),
              static_cast<std::size_t>(depth_) * slice_size_};
  }

  void write(const Span& slab, Ref<float> voxels) {
    if (depth_ == 0) return job_.submit(scan::WriteTask{&destination_, voxels, slab});
    for (int first = 0; first < slab.count; first += depth_) {
      const Span slices{slab.first + first, std::min(depth_, slab.count - first)};
      const Ref<float> part = parts_[turn_++];
      job_.submit(CopyTask{voxels, static_cast<std::size_t>(first) * slice_size_,
                           slices.size() * slice_size_, part});
      job_.submit(scan::WriteTask{&destination_, part, slices});
    }
  }

 private:
  runtime::Job& job_;
  std::size_t slice_size_;
  int depth_;
  scan::Destination& destination_;
  runtime::Ring<float> parts_;
  std::size_t turn_ = 0;
};

}  // namespace

void stream_slices(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
                   const Plan& plan, scan::Destination& destination, const RunOptions& run) {
  const Extent extent(plan);
  const std::vector<scan::PixelResponse> responses = measure_responses(
      engine, demand.scan, scan::Preprocessor::rows_of(demand.scan, extent.blocks));
  runtime::Job job(engine, ledger);
  scan::Preprocessor preprocessor(job, demand.scan, responses,
                                  {extent.blocks, plan.pieces_in_flight, plan.read_ahead_bytes});
  Projector projector(job, demand);
  Outlet outlet(job, demand.geometry, plan, destination);
  // Staged slabs never cross the bus, so none of their turns calls for pinning.
  runtime::Ring<float> slabs(plan.staged_slices > 0 ? 0 : extent.slabs,
                             static_cast<std::size_t>(plan.slabs_held),
                             extent.deepest_slab * demand.geometry.slice_size());
  runtime::Window<PieceBuffers> window(
      job, {static_cast<std::size_t>(plan.pieces_in_flight),
            [&] {
              return PieceBuffers{Data<float>(preprocessor.line_capacity()),
                                  Data<float>(extent.most_filtered)};
            },
            {.total = static_cast<std::uint64_t>(demand.geometry.slices.count), .unit = "slices"},
            run.progress});
  std::size_t first_slab = 0;
  for (const Pass& pass : plan.passes) {
    const auto slices_done_after = [&](std::size_t pieces) {
      return pass.slices.size() * pieces / pass.pieces.size();
    };
    for (std::size_t i = 0; i < pass.pieces.size(); ++i) {
      const Piece& piece = pass.pieces[i];
      const PieceBuffers& buffers = window.next(slices_done_after(i + 1) - slices_done_after(i));
      projector.filter(pass, piece,
                       preprocessor.submit_next(buffers.lines, projector.sequel_of(pass, piece)),
                       buffers);
      for (std::size_t k = 0; k < pass.slabs.size(); ++k) {
        projector.project(pass, piece, buffers, pass.slabs[k], slabs[first_slab + k]);
        if (i + 1 == pass.pieces.size()) outlet.write(pass.slabs[k], slabs[first_slab + k]);
      }
    }
    first_slab += pass.slabs.size();
  }
  window.drain();
  preprocessor.report(run);
}

}  // namespace asterism::backproject
