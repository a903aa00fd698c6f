#include "pipeline/root_gather.hpp"

#include "runtime/mpi/receive_buffers.hpp"

namespace asterism::pipeline {

RootGather::RootGather(runtime::Run& run, runtime::Job& job, OnArrival on_arrival)
    : run_(run), job_(job), on_arrival_(std::move(on_arrival)) {
  if (run.ranks().count() == 1) return;
  thread_ =
      std::async(std::launch::async,
                 run.ranks().is_root() ? &RootGather::collect_all : &RootGather::send_all, this);
}

RootGather::~RootGather() {
  if (!thread_.valid()) return;
  run_.ranks().fail();
  queue({});
  thread_.wait();
}

void RootGather::queue(PendingArray pending) {
  const std::lock_guard lock(mutex_);
  pending_.push_back(std::move(pending));
  queued_.notify_one();
}

void RootGather::finish() {
  job_.wait();
  if (!thread_.valid()) return;
  queue({});
  while (thread_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
    Cancellation::check();
  thread_.get();
  run_.ranks().check();
}

// After a failure it goes on releasing the arrays, for which their destructors wait.
void RootGather::send_all() {
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, [&] { return !pending_.empty(); });
    const PendingArray pending = std::move(pending_.front());
    pending_.pop_front();
    lock.unlock();

    is_last = pending.array == nullptr;
    std::span<const std::byte> bytes;
    if (!is_last) {
      pending.held.wait();
      bytes = pending.array->home().as<const std::byte>().first(pending.bytes);
    }
    try {
      if (job_.has_failed()) run_.ranks().fail();
      run_.ranks().send(0, pending.label, bytes);
    } catch (...) {
      run_.ranks().fail(std::current_exception());
    }
    if (!is_last) pending.array->release();
  }
}

void RootGather::collect_all() {
  try {
    runtime::Job job(run_.engine(), run_.stats());
    runtime::ReceiveBuffers receive_buffers(run_.ranks(), job);
    for (int senders = run_.ranks().count() - 1; senders > 0;) {
      const auto [label, array] = receive_buffers.receive({});
      if (label.empty()) {
        --senders;
      } else {
        on_arrival_(job, label, array);
      }
    }
    job.wait();
  } catch (...) {
    run_.ranks().fail(std::current_exception());
  }
}

}  // namespace asterism::pipeline
