#include "runtime/courier.hpp"

#include "runtime/inbox.hpp"

namespace asterism::runtime {

Courier::Courier(Run& run, Job& job, Recipient recipient)
    : run_(run), job_(job), recipient_(std::move(recipient)) {
  if (run.ranks().count() == 1) return;
  carrier_ = std::async(std::launch::async,
                        run.ranks().is_first() ? &Courier::collect_all : &Courier::send_all, this);
}

Courier::~Courier() {
  if (!carrier_.valid()) return;
  run_.ranks().fail();
  queue({});
  carrier_.wait();
}

void Courier::deliver(std::string label, const Handle* array, std::size_t bytes) {
  if (run_.ranks().is_first()) return recipient_(job_, label, array);
  queue({std::move(label), array, bytes, array->hold()});
}

void Courier::queue(Parcel parcel) {
  const std::lock_guard lock(mutex_);
  parcels_.push_back(std::move(parcel));
  queued_.notify_one();
}

void Courier::finish() {
  job_.wait();
  if (!carrier_.valid()) return;
  queue({});
  while (carrier_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
    Cancellation::check();
  carrier_.get();
  run_.ranks().check();
}

// After a failure it goes on releasing the arrays, for which their destructors wait.
void Courier::send_all() {
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, [&] { return !parcels_.empty(); });
    const Parcel parcel = std::move(parcels_.front());
    parcels_.pop_front();
    lock.unlock();

    is_last = parcel.array == nullptr;
    std::span<const std::byte> bytes;
    if (!is_last) {
      parcel.held.wait();
      bytes = parcel.array->home().as<const std::byte>().first(parcel.bytes);
    }
    try {
      if (job_.has_failed()) run_.ranks().fail();
      run_.ranks().send(0, parcel.label, bytes);
    } catch (...) {
      run_.ranks().fail(std::current_exception());
    }
    if (!is_last) parcel.array->release();
  }
}

void Courier::collect_all() {
  try {
    Job job(run_.engine(), run_.ledger());
    Inbox inbox(run_.ranks(), job);
    for (int senders = run_.ranks().count() - 1; senders > 0;) {
      const auto [label, array] = inbox.receive({});
      if (label.empty()) {
        --senders;
      } else {
        recipient_(job, label, array);
      }
    }
    job.wait();
  } catch (...) {
    run_.ranks().fail(std::current_exception());
  }
}

}  // namespace asterism::runtime
