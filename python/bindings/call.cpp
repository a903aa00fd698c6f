#include "call.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

namespace asterism::python {

nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

void Call::with_gil(const std::function<void()>& body) {
  const nb::gil_scoped_acquire gil;
  try {
    body();
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_Exception)) throw;
    interruption_ = std::current_exception();
  }
}

bool Call::is_cancelled() {
  // While another Python thread is busy, each taking of the GIL waits 5 ms.
  constexpr std::chrono::milliseconds interval(50);
  if (!interruption_ && Clock::now() - last_asked_ > interval) {
    with_gil([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      listener_.attr("poll")();
    });
    last_asked_ = Clock::now();
  }
  return interruption_ != nullptr;
}

RunOptions Call::run_options() {
  RunOptions run;
  run.cancel = [this] { return is_cancelled(); };
  run.log = [this, least = nb::cast<int>(listener_.attr("least_level")())](LogLevel level,
                                                                           std::string_view line) {
    const auto number = static_cast<int>(level);
    if (number >= least) with_gil([&] { listener_.attr("log")(number, text_of(line)); });
  };
  if (const nb::object progress = listener_.attr("progress"); !progress.is_none()) {
    run.progress = [this](const Progress& state) {
      with_gil([&] { listener_.attr("progress")(state.done, state.total, text_of(state.unit)); });
    };
  }
  return run;
}

Destination Call::destination(const std::string& member) {
  return [this, member](const Sides& sides, Element element) {
    const nb::gil_scoped_acquire gil;
    const char* type = element == Element::uint32 ? "uint32" : "float32";
    return arrays.write(listener_.attr("allocate")(member, sides, type), "`" + member + "`");
  };
}

void Call::run(const std::function<void()>& body) {
  last_asked_ = Clock::now();
  try {
    const nb::gil_scoped_release others_may_run;
    body();
  } catch (const Error&) {
    if (!interruption_) throw;
  }
  if (interruption_) std::rethrow_exception(std::exchange(interruption_, nullptr));
}

}  // namespace asterism::python
