#include "base/cancellation.hpp"

#include "asterism/error.hpp"

namespace asterism {
namespace {

thread_local const RunOptions* current = nullptr;

void ask(const RunOptions* options) {
  if (options != nullptr && options->cancel && options->cancel())
    throw Cancelled("the run was cancelled, and no file was changed");
}

}  // namespace

Cancellation::Cancellation(const RunOptions& options) : outer_(current) {
  ask(&options);
  current = &options;
}

Cancellation::~Cancellation() { current = outer_; }

void Cancellation::check() { ask(current); }

}  // namespace asterism
