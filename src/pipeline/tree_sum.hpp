#pragma once

#include "runtime/mpi/ranks.hpp"
#include "runtime/mpi/receive_buffers.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::pipeline {

inline constexpr runtime::Codelet add_codelet{
    .name = "ranks_add", .version = 1, .unit = "byte", .has_cuda = false};

/// The task that adds another rank's piece of a slab to this rank's, or puts it in its place.
template <class Number>
struct AddTask {
  static constexpr const runtime::Codelet& codelet = add_codelet;

  runtime::Ref<Number> piece;
  runtime::Ref<Number> slab;
  std::size_t first;
  std::size_t count;
  bool replaces = false;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(piece), updates(slab)};
  }
  [[nodiscard]] double work() const { return static_cast<double>(count * sizeof(Number)); }

  void run(const runtime::CpuContext& on) const {
    constexpr std::size_t step = 65536;
    on.team.share((count + step - 1) / step, [&](std::size_t part) {
      const Number* terms = on.arrays[piece];
      Number* sums = on.arrays[slab] + first;
      const std::size_t end = std::min((part + 1) * step, count);
#pragma omp simd
      for (std::size_t i = part * step; i < end; ++i) sums[i] = (replaces ? 0 : sums[i]) + terms[i];
    });
  }
};

/// The end of a round in which every rank has added to its own copy of the result. It sums slabs
/// into rank 0's, along a binary tree of the ranks that had a batch. Slabs go up in pieces, so that
/// all levels work at once and the time hardly grows with the tree's depth.
class TreeSum {
 public:
  TreeSum(runtime::Ranks& ranks, runtime::Job& job, const runtime::WorkQueue& round)
      : ranks_(ranks), job_(job), active_ranks_(round.active_ranks()), buffers_(ranks, job) {}

  /// The slab holds nothing but Numbers, and has the same size on every rank. Returns whether this
  /// rank's slab now holds the sum.
  template <class Number, class T>
  bool add_up(runtime::Ref<T> slab) {
    constexpr std::size_t piece_size = piece_bytes / sizeof(Number);
    const int own = ranks_.own();
    if (active_ranks_ == 1 || own >= active_ranks_) return own == 0;
    const auto all = slab.handle->home().template as<const Number>();
    for (std::size_t first = 0; first < all.size(); first += piece_size) {
      const std::size_t count = std::min(piece_size, all.size() - first);
      for (int child = 2 * own + 1; child < std::min(2 * own + 3, active_ranks_); ++child)
        job_.submit(AddTask<Number>{{buffers_.receive(child).array}, {slab.handle}, first, count});
      if (own > 0) send((own - 1) / 2, *slab.handle, std::as_bytes(all.subspan(first, count)));
    }
    return own == 0;
  }

  /// The same, and the sum then goes down the tree, so that every active rank has it.
  template <class Number, class T>
  void add_up_for_all(runtime::Ref<T> slab) {
    constexpr std::size_t piece_size = piece_bytes / sizeof(Number);
    const int own = ranks_.own();
    add_up<Number>(slab);
    if (active_ranks_ == 1 || own >= active_ranks_) return;
    const auto all = slab.handle->home().template as<const Number>();
    for (std::size_t first = 0; first < all.size(); first += piece_size) {
      const std::size_t count = std::min(piece_size, all.size() - first);
      if (own > 0) {
        job_.submit(AddTask<Number>{
            {buffers_.receive((own - 1) / 2).array}, {slab.handle}, first, count, true});
      }
      for (int child = 2 * own + 1; child < std::min(2 * own + 3, active_ranks_); ++child)
        send(child, *slab.handle, std::as_bytes(all.subspan(first, count)));
    }
  }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{32} << 20U;

  void send(int to, const runtime::Handle& slab, std::span<const std::byte> piece) {
    job_.wait();
    slab.fetch();
    ranks_.send(to, {}, piece);
  }

  runtime::Ranks& ranks_;
  runtime::Job& job_;
  int active_ranks_;
  runtime::ReceiveBuffers buffers_;
};

}  // namespace asterism::pipeline
