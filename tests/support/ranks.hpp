#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "runtime/mpi/communicator.hpp"
#include "support/inputs/files.hpp"
#include "support/process.hpp"

namespace support {

/// To put before a command; nothing for 0. Open MPI 4 is told to keep its own remarks, and
/// the sanitizer to pass over its leaks.
inline std::string on_ranks(int ranks) {
  if (ranks == 0) return " ";
  return fmt::format(
      " env LSAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_orte_execute_quiet=1 "
      "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
      "OMPI_MCA_odls_base_sigkill_timeout=0 mpirun -np {} ",
      ranks);
}

inline nlohmann::json read_json(const fs::path& path) {
  return nlohmann::json::parse(read_file(path));
}

/// For each rank of a report: the work of the codelets with this prefix.
inline std::vector<double> work_by_rank(const fs::path& path, const std::string& prefix) {
  const nlohmann::json report = read_json(path);
  std::vector<double> work(report.at("ranks").get<std::size_t>());
  for (const nlohmann::json& task : report.at("tasks")) {
    if (task.at("codelet").get<std::string>().starts_with(prefix))
      work.at(task.at("rank")) += task.at("work").get<double>();
  }
  return work;
}

}  // namespace support

#define REQUIRE_MPI() \
  if (!asterism::runtime::built_with_mpi) GTEST_SKIP() << "built without MPI"
