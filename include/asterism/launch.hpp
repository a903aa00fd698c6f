#pragma once

#include <optional>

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

 private:
  std::optional<int> communicator_;
  int rank_ = 0;
};

}  // namespace asterism
