#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace support {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

std::filesystem::path program_folder();

/// The checkout that was built.
std::filesystem::path source_folder();

/// Runs a shell command with the freshly built programs first on its PATH.
Outcome run(const std::string& command);

/// Throws, with what the command printed, unless it succeeds. Returns its standard output.
std::string run_ok(const std::string& command);

bool has_gpu();

/// One entry of a --report's tasks.
struct TaskRow {
  std::string codelet;
  std::string device;
  int team_size;
  std::string variant;
  int count;
};

std::vector<TaskRow> read_tasks(const std::filesystem::path& report);

/// Such as "cpu 2 lookup", for each way in which codelets with this prefix ran.
std::set<std::string> placements(const std::filesystem::path& report, const std::string& prefix);

}  // namespace support

#define REQUIRE_GPU() \
  if (!support::has_gpu()) GTEST_SKIP() << "there is no GPU"
