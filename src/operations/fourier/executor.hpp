#pragma once

#include <deque>

#include "operations/fourier/forecast.hpp"
#include "operations/fourier/insertion/batches.hpp"
#include "operations/fourier/insertion/overflow.hpp"
#include "operations/fourier/inversion/map_sink.hpp"
#include "operations/fourier/plan.hpp"
#include "pipeline/executor.hpp"

namespace asterism::fourier {

/// What a rank takes at a time: some of the problem's images, or all that a stream was given at
/// once.
struct ImagesToInsert {
  ImageBatch images;
  /// Those of a later batch, which the operating system can fetch meanwhile.
  ImageBatch upcoming{};
  std::shared_ptr<cryo::Dataset> of_stream{};
};

/// The executor of a Fourier reconstruction, which inserts images into this rank's sums. A round
/// ends when a save is due. Every batch that was claimed is then in, so the sums hold the first so
/// many particles, whichever ranks took them. With `each_class`, a round is a class, so that each
/// image is read once and the sums of one class are enough.
class Executor final : public pipeline::ExecutorBase<Problem, ImagesToInsert, FourierResult> {
 public:
  Executor(runtime::Run& run, Problem& problem, const Plan& plan);

  [[nodiscard]] Batch batch_of(const Array& images, const std::vector<Particle>& particles) const;

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  bool make_room() override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override { counts_of_good_images().check(problem_.reading); }
  Result summarise() override;
  void write(Result& result) override;

 private:
  /// The state of the checkpoint, which all ranks know after a round.
  struct SavedProgress {
    std::size_t done = 0;
    int saves = 0;
    bool stops = false;
  };

  /// One trip of a batch through reading and the transform.
  struct Load {
    ImageBatch images;
    ImageBatch upcoming{};
    /// The images that it adds to the progress.
    std::size_t progress = images.size();
    bool is_repeat = false;
    bool is_for_both_devices = false;
  };

  const BatchBuffers& load(const cryo::Dataset& data, const Load& load);
  void insert(const cryo::Dataset& data, ImageBatch images, ImageBatch upcoming);
  void insert_in_passes(const cryo::Dataset& data, ImageBatch images);
  void insert_split(const cryo::Dataset& data, ImageBatch images);
  void allocate_sums();
  void clear_sums();
  void end_class(bool holds_sums);
  [[nodiscard]] cryo::ParticleCounts counts_of_good_images() const;
  SavedProgress save(const runtime::WorkQueue& queue);

  Plan plan_;
  runtime::Checkpoint* checkpoint_ = run_.checkpoint();
  SavedProgress saved_;
  FourierVolume volume_{job_, problem_.geometry, plan_.slabs, plan_.slab_memory};
  MapSink sink_{run_, volume_, problem_};
  std::vector<Sums> sums_;
  /// It and the buffers go before the inversion needs the memory.
  std::optional<Inserter> inserter_;
  /// Only if the sums do not fit this rank's GPUs. Slabs are then cleared where they are first
  /// used.
  std::optional<Overflow> overflow_;
  bool is_cleared_ = true;
  /// By the limiter's slot. They are made as late as possible: pinning then overlaps earlier
  /// batches.
  std::deque<BatchBuffers> buffers_;
  std::vector<ImageBatch> round_;
  cryo::ParticleCounts counts_;
  /// In a stream: those of the batches so far.
  std::uint32_t rows_ = 0;
  /// With `each_class`: the classes that have ended, and their particles with a bad image.
  std::size_t classes_done_ = 0;
  double bad_before_ = 0;
};

/// For the codelets that this problem uses, and for every codelet of the operation.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Workloads all_workloads();

}  // namespace asterism::fourier
