#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <string>

#include "arrays.hpp"
#include "asterism/runtime.hpp"

namespace asterism::python {

/// Bytes that are no UTF-8, as a file's name may have, become escapes.
nb::str text_of(std::string_view bytes);

/// One call of the library, or all those of a stream. It runs them without the GIL, and passes
/// their callbacks on to a `Listener` of asterism/_listener.py.
class Call {
 public:
  explicit Call(nb::object listener) : listener_(std::move(listener)) {}

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// These two must not outlive the Call.
  [[nodiscard]] RunOptions run_options();
  [[nodiscard]] Destination destination(const std::string& member);

  void run(const std::function<void()>& body);

  HeldArrays arrays;

 private:
  using Clock = std::chrono::steady_clock;

  /// Ctrl-C in `body` becomes a request to cancel, so that a checkpoint is saved first.
  void with_gil(const std::function<void()>& body);
  bool is_cancelled();

  nb::object listener_;
  std::exception_ptr interruption_;
  Clock::time_point last_asked_;
};

}  // namespace asterism::python
