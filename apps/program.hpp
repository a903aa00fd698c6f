#pragma once

#include <optional>
#include <string>

#include "asterism/launch.hpp"
#include "console.hpp"

namespace asterism::apps {

struct Failure {
  int status;
  std::string message;
};

/// What the commands of a process share.
class Program {
 public:
  Program() { console.attach(run); }

  Console console;
  RunOptions run;
  /// By command.
  std::map<const void*, FlagNames> flag_names;
  /// Made before any command runs.
  std::optional<Launch> launch;

  /// Of several ranks, only the first prints, and does what cannot be shared out.
  [[nodiscard]] bool is_root() const { return !launch || launch->rank() == 0; }

  /// Of all ranks. Throws if one has not got this far.
  [[nodiscard]] Runtime make_runtime(RuntimeOptions options = {}) const;

  /// At the command's end: its own failure, or that of a rank which made no Runtime.
  [[nodiscard]] std::optional<Failure> finish_all(const std::optional<Failure>& own) const;

 private:
  [[nodiscard]] std::optional<Failure> exchange_status(const std::string& own) const;

  mutable bool has_exchanged_status_ = false;
};

}  // namespace asterism::apps
