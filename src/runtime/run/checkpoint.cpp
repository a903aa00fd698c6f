#include "runtime/run/checkpoint.hpp"

#include "base/checks.hpp"
#include "runtime/run/run.hpp"

namespace asterism::runtime {

void Checkpoint::check_options(const CheckpointOptions& options, bool has_arrays) {
  refuse_if(has_arrays && !options.file.empty(),
            "a checkpoint needs its input in files, by which a later run recognises it");
}

Checkpoint::Checkpoint(Run& run, const CheckpointOptions& options, const CheckpointFile::Job& job,
                       CheckpointFile::Shape shape)
    : run_(run), options_(options), file(run.ranks(), options.file, job, shape) {}

Checkpoint::Listener::Listener(Checkpoint& checkpoint) : run(checkpoint.run_) {
  run.takes_cancel = [&checkpoint](bool is_cancelled) { checkpoint.listen(is_cancelled); };
}

Checkpoint::Listener::~Listener() { run.takes_cancel = {}; }

// A launcher signals every rank. Each counts for itself, so that this makes one save.
void Checkpoint::listen(bool is_cancelled) {
  Ranks& ranks = run_.ranks();
  if (is_cancelled) ranks.raise(SharedRequest::stop, 1);
  if (options_.is_requested && options_.is_requested())
    ranks.raise(SharedRequest::requested_saves, ++requests_);
  const std::chrono::duration<double> waited = Clock::now() - last_timed_;
  if (!ranks.is_root() || waited.count() < options_.interval_seconds) return;
  restart_interval();
  ranks.raise(SharedRequest::timed_saves, ranks.level(SharedRequest::timed_saves) + 1);
}

int Checkpoint::saves_asked() const {
  return run_.ranks().level(SharedRequest::requested_saves) +
         run_.ranks().level(SharedRequest::timed_saves);
}

bool Checkpoint::must_stop() const { return run_.ranks().level(SharedRequest::stop) > 0; }

void Checkpoint::stop() const {
  throw Cancelled(
      fmt::format("the run was cancelled; the same command goes on from {}", file.path().string()));
}

void Checkpoint::load_once(const std::function<void(const CheckpointFile&)>& load) const {
  if (run_.ranks().is_root()) load(file);
}

}  // namespace asterism::runtime
