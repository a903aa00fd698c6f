#include "operations/fourier/stream.hpp"

#include "base/log.hpp"
#include "operations/fourier/insertion/intake.hpp"
#include "operations/fourier/options.hpp"

namespace asterism::fourier {
namespace {

/// Where all ranks stand after a round of insertion.
struct SavedProgress {
  std::size_t done = 0;
  int saves = 0;
  bool stops = false;
};

std::vector<Sums> load_sums(Reconstruction& reconstruction, const runtime::CheckpointFile& file) {
  std::vector<Sums> sums(reconstruction.parts());
  std::vector<std::span<std::byte>> slabs;
  for (Sums& part : sums) {
    part = reconstruction.volume().allocate();
    for (runtime::Data<Brick>& slab : part) slabs.push_back(std::as_writable_bytes(slab.to_fill()));
  }
  reconstruction.screen().findings() = unpack_all<ImageScreen::Finding>(file.load(0, slabs));
  return sums;
}

void save_sums(const std::vector<Sums>& sums, ImageScreen& screen, std::size_t done,
               runtime::CheckpointFile& file) {
  std::vector<std::span<const std::byte>> slabs;
  for (const Sums& part : sums) {
    for (const runtime::Data<Brick>& slab : part) slabs.push_back(std::as_bytes(slab.fetch()));
  }
  std::vector<ImageScreen::Finding> skipped = screen.findings();
  std::erase_if(skipped, [](const ImageScreen::Finding& finding) {
    return finding.kind == ImageScreen::Finding::Kind::strong_stack;
  });
  slabs.push_back(std::as_bytes(std::span(skipped)));
  file.store(0, done, slabs);
  file.commit();
}

}  // namespace

runtime::CheckpointFile::Shape checkpoint_shape(const Demand& demand) {
  return {1, (wants_halves(demand.options) ? 2 : 1) * count_bricks(demand.geometry.radius) *
                     sizeof(Brick) +
                 (demand.options.skip_bad_images ? demand.particles * sizeof(ImageScreen::Finding)
                                                 : 0)};
}

std::vector<Sums> insert_particles(runtime::Run& run, Reconstruction& reconstruction, Dataset& data,
                                   runtime::Checkpoint* checkpoint) {
  runtime::Ranks& ranks = run.ranks();
  const Demand& demand = reconstruction.demand();
  const Plan& plan = reconstruction.plan();
  const ImageBatch all = data.set.particles;
  SavedProgress saved;
  if (checkpoint != nullptr) saved.done = std::min(checkpoint->file.progress(0), all.size());
  const bool resumes = saved.done > 0 && ranks.is_root();
  std::vector<Sums> sums =
      resumes ? load_sums(reconstruction, checkpoint->file) : reconstruction.empty_sums();
  if (resumes) {
    log(run.options(), LogLevel::info, "resuming from {}, which has {} of {} images",
        checkpoint->file.path().string(), saved.done, all.size());
  }
  Intake intake(reconstruction.volume(), sums, demand, plan, reconstruction.screen(),
                all.size() - saved.done, run.options());

  // A round ends when a save is due. Every batch that was claimed is then in, so the sums hold
  // the first so many particles, whichever ranks took them.
  for (;;) {
    const std::vector<ImageBatch> batches =
        make_batches(all.subspan(saved.done), demand, plan.batch_size, ranks.count());
    runtime::WorkQueue deal(ranks, batches.size());
    while (const std::optional<std::size_t> i = deal.next()) {
      const std::size_t later = *i + static_cast<std::size_t>(plan.batches_in_flight);
      intake.insert(data, batches[*i],
                    ranks.count() == 1 && later < batches.size() ? batches[later] : ImageBatch());
      intake.make_room();
      if (checkpoint != nullptr &&
          (checkpoint->must_stop() || checkpoint->saves_asked() > saved.saves))
        break;
    }
    intake.drain();
    if (ranks.count() > 1) run.log_stage("inserted this rank's share");
    reconstruction.sum_over_ranks(sums, deal.active_ranks());
    if (checkpoint == nullptr) return sums;

    saved = ranks.from_root([&] {
      std::size_t done = saved.done;
      for (const ImageBatch batch : std::span(batches).first(deal.claimed())) done += batch.size();
      if (done < all.size()) {
        save_sums(sums, reconstruction.screen(), done, checkpoint->file);
        log(run.options(), LogLevel::info, "saved {} of {} images in {}", done, all.size(),
            checkpoint->file.path().string());
      }
      checkpoint->restart_interval();
      return SavedProgress{done, checkpoint->saves_asked(), checkpoint->must_stop()};
    });
    // What is left after the last image takes about as long as a save would.
    if (saved.done == all.size()) return sums;
    if (saved.stops) checkpoint->stop();
    if (ranks.is_root()) continue;
    for (const Sums& part : sums) reconstruction.volume().clear(part);
  }
}

}  // namespace asterism::fourier
