#pragma once

#include <optional>
#include <string>
#include <vector>

#include "asterism/export.hpp"

namespace asterism {

/// For programs that make no MPI calls of their own. If mpirun or srun started this process among
/// others, MPI runs for as long as this object lives; otherwise it is never started. Make it before
/// any thread or Runtime, and only once.
class ASTERISM_API Launch {
 public:
  /// Throws InputError if there are other processes, but MPI cannot reach them.
  Launch();
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  /// For RuntimeOptions.
  [[nodiscard]] std::optional<int> communicator() const { return communicator_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return ranks_; }

  /// All ranks call this, and get the text of each. So one that fails outside the library can stop
  /// the others from waiting for it.
  [[nodiscard]] std::vector<std::string> exchange(const std::string& own) const;

 private:
  std::optional<int> communicator_;
  int rank_ = 0;
  int ranks_ = 1;
};

}  // namespace asterism
