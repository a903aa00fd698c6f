#include "program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace asterism::apps {
namespace {

// Any other note is an error: its exit status as a digit, and then its message.
constexpr const char* starts_work = "work";
constexpr const char* has_ended = "end";

}  // namespace

Runtime Program::make_runtime(RuntimeOptions options) const {
  if (const std::optional<Failure> failure = exchange_status(starts_work)) {
    if (failure->status == 2) throw InputError(failure->message);
    throw RunError(failure->message);
  }
  options.verbose = console.verbose;
  options.serves_one_operation = true;
  options.communicator = launch.value().communicator();
  return Runtime(options);
}

std::optional<Failure> Program::finish_all(const std::optional<Failure>& own) const {
  const std::optional<Failure> any =
      exchange_status(own ? fmt::format("{}{}", own->status, own->message) : has_ended);
  return own ? own : any;
}

// Each rank does this once. One that left unheard would keep the others waiting for their Runtime.
std::optional<Failure> Program::exchange_status(const std::string& own) const {
  if (!launch || std::exchange(has_exchanged_status_, true)) return std::nullopt;
  const std::vector<std::string> notes = launch->exchange(own);
  for (std::size_t rank = 0; const std::string& note : notes) {
    if (note != starts_work && note != has_ended)
      return Failure{note[0] - '0', fmt::format("{} (on rank {})", note.substr(1), rank)};
    ++rank;
  }
  if (std::ranges::count(notes, own) == std::ssize(notes)) return std::nullopt;
  return Failure{2,
                 "the ranks were given different commands; if each process has work of its own, "
                 "set ASTERISM_MPI=off"};
}

}  // namespace asterism::apps
