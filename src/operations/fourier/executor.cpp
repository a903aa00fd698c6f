#include "operations/fourier/executor.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "cryo/particles/dataset.hpp"
#include "operations/fourier/insertion/read_task.hpp"
#include "operations/fourier/insertion/saved_sums.hpp"
#include "pipeline/array_tasks.hpp"
#include "pipeline/tree_sum.hpp"

namespace asterism::fourier {
namespace {

std::size_t images_saved(const runtime::Run& run, const Problem& problem) {
  return run.checkpoint() != nullptr
             ? std::min(run.checkpoint()->file.progress(0), problem.particles)
             : 0;
}

}  // namespace

Executor::Executor(runtime::Run& run, Problem& problem, const Plan& plan)
    : ExecutorBase(run, problem, insertion_codelet(problem.geometry),
                   static_cast<std::size_t>(plan.batches_in_flight),
                   {0, problem.particles - images_saved(run, problem), "images"}),
      plan_(plan),
      saved_{images_saved(run, problem)},
      inserter_(std::in_place, volume_, problem.sampling,
                divide_up(plan.batch_size, static_cast<int>(problem.parts()))) {
  run.log_stage(fmt::format("batches of {}, {} in flight, into {}",
                            counted(plan.batch_size, "image"), plan.batches_in_flight,
                            counted(volume_.layout().slabs.size(), "slab")));
  counts_.add(problem.data);
  // The sums are best cleared where the images are.
  if (!problem.stream && problem.data.stacks.front().memory)
    job_.keep_on(problem.data.stacks.front().memory->device);
  if (std::isfinite(plan.room_for_sums) && !job_.machine().gpus.empty() &&
      job_.overrides().device != DeviceKind::cpu) {
    overflow_.emplace(run, problem, plan, volume_);
  }
  if (saved_.done == 0) {
    allocate_sums();
    return;
  }
  for (std::size_t part = 0; part < problem.parts(); ++part) sums_.push_back(volume_.allocate());
  checkpoint_->load_once(
      [&](const runtime::CheckpointFile& file) { load_sums(file, sums_, problem.screen); });
  log(run.options(), LogLevel::info, "resuming from {}, which has {} of {} images",
      checkpoint_->file.path().string(), saved_.done, problem.particles);
}

Executor::Batch Executor::batch_of(const Array& images,
                                   const std::vector<Particle>& particles) const {
  const auto data = std::make_shared<cryo::Dataset>(problem_.data);
  take_images(problem_.reading, images, particles, *data);
  refuse_if(problem_.refuses_defocus && std::ranges::any_of(particles, &Particle::defocus_u),
            "the particles have a defocus, but the options have no optics; give those, or set `ctf "
            "= off`");
  if (!problem_.options.skip_bad_images) problem_.screen.check(run_.engine(), *data);
  return {data->set.images, {}, data};
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  if (round >= problem_.classes.size() && checkpoint_ == nullptr) return {};
  const int ranks = run_.ranks().count();
  ImageBatch left = ImageBatch(problem_.data.set.images).subspan(saved_.done);
  if (problem_.options.each_class) left = left.first(problem_.classes[round].images);
  if (round == 0 || problem_.options.each_class)
    sink_.add_views(checkpoint_ != nullptr ? problem_.data.set.images : left);
  round_ = make_batches(problem_.data, left, problem_, plan_.images_at_once, ranks);
  std::vector<Batch> batches;
  batches.reserve(round_.size());
  // Only a rank that is alone knows which batch it will take later.
  for (auto later = static_cast<std::size_t>(plan_.batches_in_flight);
       const ImageBatch images : round_) {
    batches.push_back({images, ranks == 1 && later < round_.size() ? round_[later] : ImageBatch()});
    ++later;
  }
  return batches;
}

void Executor::add(const Batch& batch) {
  if (!batch.of_stream) return insert(problem_.data, batch.images, batch.upcoming);
  const cryo::Dataset& data = *batch.of_stream;
  problem_.screen.sample(run_.engine(), data);
  problem_.screen.rows_before =
      std::exchange(rows_, rows_ + static_cast<std::uint32_t>(data.set.rows));
  counts_.add(data);
  sink_.add_views(batch.images);
  for (const ImageBatch images :
       make_batches(data, batch.images, problem_, plan_.images_at_once, 1))
    insert(data, images, batch.upcoming);
}

const BatchBuffers& Executor::load(const cryo::Dataset& data, const Load& load) {
  const std::size_t slot = limiter_.next(load.progress);
  const SpectrumSampling& sampling = problem_.sampling;
  const ImageGrid& grid = sampling.grid_for(load.images.front());
  const auto count = static_cast<int>(load.images.size());
  const std::optional<io::StridedImages>& array = data.stacks.front().memory;
  // Only the CPU can shift pixels, and mask the beams.
  const bool is_on_gpu =
      array && !sampling.shifts_pixels() && !grid.beam_mask && job_.keep_on(array->device);
  if (slot == buffers_.size())
    buffers_.push_back(make_buffers(problem_, plan_.batch_size, is_on_gpu,
                                    grid.beam_mask || load.is_for_both_devices));
  const BatchBuffers& buffers = buffers_[slot];
  ReadImagesTask read{&data,
                      &sampling,
                      &problem_.screen,
                      load.is_repeat,
                      load.images,
                      load.upcoming,
                      static_cast<std::size_t>(grid.box * grid.box),
                      buffers.filters,
                      buffers.views,
                      buffers.surfaces};
  if (is_on_gpu) {
    read.pages = buffers.pages;
    job_.submit(read);
    job_.submit(pipeline::LoadArrayTask{array->part({0, count}, {0, grid.box}),
                                        Ref<float>(buffers.images).handle, io::PixelType::float32,
                                        buffers.pages});
  } else {
    read.images = buffers.images;
    job_.submit(read);
  }
  inserter_->transform(buffers, grid, count);
  return buffers;
}

void Executor::insert(const cryo::Dataset& data, ImageBatch images, ImageBatch upcoming) {
  const ImageGrid& grid = problem_.sampling.grid_for(images.front());
  if (overflow_) {
    overflow_->prefers_split(*inserter_, grid, images.size()) ? insert_split(data, images)
                                                              : insert_in_passes(data, images);
    is_cleared_ = true;
    return;
  }
  for (const ImageBatch batch : cut_up(images, plan_.batch_size)) {
    const BatchBuffers& buffers = load(data, {batch, upcoming});
    for (std::size_t part = 0; part < sums_.size(); ++part)
      inserter_->insert(buffers, grid, parts_of(data, batch, problem_)[part], sums_[part],
                        volume_.all_slabs());
  }
}

void Executor::insert_split(const cryo::Dataset& data, ImageBatch images) {
  const ImageGrid& grid = problem_.sampling.grid_for(images.front());
  const auto [below, central, above] = overflow_->split();
  for (const ImageBatch batch : cut_up(images, plan_.batch_size)) {
    const BatchBuffers& buffers = load(data, {.images = batch, .is_for_both_devices = true});
    for (const auto& [slabs, device] :
         {std::pair(central, DeviceKind::cuda), std::pair(below, DeviceKind::cpu),
          std::pair(above, DeviceKind::cpu)}) {
      const runtime::OnDevice placed(job_, device);
      for (std::size_t part = 0; part < sums_.size(); ++part) {
        if (!is_cleared_) volume_.clear(sums_[part], slabs);
        inserter_->insert(buffers, grid, parts_of(data, batch, problem_)[part], sums_[part], slabs);
      }
    }
    is_cleared_ = true;
  }
}

void Executor::insert_in_passes(const cryo::Dataset& data, ImageBatch images) {
  const ImageGrid& grid = problem_.sampling.grid_for(images.front());
  const std::size_t repeats = overflow_->passes_per_image();
  const runtime::OnDevice placed(job_, DeviceKind::cuda);
  const std::vector<Overflow::Pass>& passes = overflow_->next_passes();
  for (std::size_t number = 0; number < passes.size(); ++number) {
    const auto [part, slabs] = passes[number];
    if (number > 0) {
      wait();
      FourierVolume::bring_home(sums_[passes[number - 1].part], passes[number - 1].slabs);
    }
    if (!is_cleared_) volume_.clear(sums_[part], slabs);
    const Span own = parts_of(data, images, problem_)[part];
    const std::size_t turn = number % repeats;
    for (const ImageBatch batch : cut_up(
             images.subspan(static_cast<std::size_t>(own.first), own.size()), plan_.batch_size)) {
      const std::size_t progress = (batch.size() + turn) / repeats;
      inserter_->insert(load(data, {batch, {}, progress, turn > 0}), grid,
                        {0, static_cast<int>(batch.size())}, sums_[part], slabs);
    }
  }
}

bool Executor::make_room() {
  limiter_.make_room();
  return checkpoint_ == nullptr ||
         !(checkpoint_->must_stop() || checkpoint_->saves_asked() > saved_.saves);
}

void Executor::end_round(const runtime::WorkQueue& queue) {
  runtime::Ranks& ranks = run_.ranks();
  limiter_.drain();
  if (!std::exchange(is_cleared_, true)) clear_sums();
  if (ranks.count() > 1) run_.log_stage("inserted this rank's share");
  pipeline::TreeSum sum(ranks, job_, queue);
  bool holds_sums = false;
  for (const Sums& part : sums_) {
    for (const Ref<Brick> slab : part) holds_sums = sum.add_up<float>(slab);
  }
  job_.wait();
  problem_.screen.findings() = ranks.join(problem_.screen.findings());
  if (problem_.stream) {
    const std::vector<double> all = ranks.sum({counts_.all, counts_.first_half});
    counts_ = {all[0], all[1]};
  }
  if (problem_.options.each_class) end_class(holds_sums);
  if (checkpoint_ == nullptr) return;
  saved_ = ranks.from_root([&] { return save(queue); });
  // What is left after the last image takes about as long as a save would.
  if (saved_.done == problem_.particles) return;
  if (saved_.stops) checkpoint_->stop();
  if (!holds_sums) clear_sums();
}

void Executor::end_class(bool holds_sums) {
  const MapClass& ended = problem_.classes[classes_done_++];
  saved_.done += ended.images;
  if (holds_sums) {
    const double bad = counts_.all - counts_of_good_images().all;
    sink_.write(std::move(sums_),
                ended.particles - static_cast<std::size_t>(bad - std::exchange(bad_before_, bad)));
  }
  sums_.clear();
  if (classes_done_ < problem_.classes.size()) allocate_sums();
}

void Executor::allocate_sums() {
  for (std::size_t part = 0; part < problem_.parts(); ++part)
    sums_.push_back(overflow_ ? volume_.allocate() : volume_.empty_sums());
  is_cleared_ = !overflow_;
}

void Executor::clear_sums() {
  for (const Sums& part : sums_) volume_.clear(part, volume_.all_slabs());
}

Executor::SavedProgress Executor::save(const runtime::WorkQueue& queue) {
  std::size_t done = saved_.done;
  for (const ImageBatch batch : std::span(round_).first(queue.claimed())) done += batch.size();
  if (done < problem_.particles) {
    save_sums(sums_, problem_.screen, done, checkpoint_->file);
    log(run_.options(), LogLevel::info, "saved {} of {} images in {}", done, problem_.particles,
        checkpoint_->file.path().string());
  }
  checkpoint_->restart_interval();
  return {done, checkpoint_->saves_asked(), checkpoint_->must_stop()};
}

cryo::ParticleCounts Executor::counts_of_good_images() const {
  cryo::ParticleCounts counts = counts_;
  // A particle of a tilt series has its other images.
  if (problem_.data.set.tilt_images != io::TiltImages::none) return counts;
  for (const cryo::ImageScreen::Finding& finding : problem_.screen.findings()) {
    if (finding.kind == cryo::ImageScreen::Finding::Kind::strong_stack) continue;
    counts.all -= 1;
    counts.first_half -= finding.half == 1 ? 1 : 0;
  }
  return counts;
}

FourierResult Executor::summarise() {
  if (overflow_) overflow_->record();
  buffers_.clear();
  inserter_.reset();
  return {
      .particles = static_cast<std::uint64_t>(counts_of_good_images().all),
      .box = problem_.geometry.box,
      .pixel_size = problem_.pixel_size(),
      .skipped_rows = report_findings(run_.options(), problem_.data, problem_.screen.findings())};
}

void Executor::write(FourierResult& result) {
  if (!problem_.options.each_class) sink_.write(std::move(sums_), result.particles);
  sink_.finish(result);
}

}  // namespace asterism::fourier
