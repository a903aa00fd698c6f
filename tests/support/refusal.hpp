#pragma once

#include <gmock/gmock.h>

#include <map>

#include "support/inputs/files.hpp"
#include "support/process.hpp"

namespace support {

/// Open MPI 5 adds a box of text when a rank fails, and cannot be told to keep it.
inline std::string without_launchers_remark(std::string text) {
  const std::string rule = std::string(74, '-') + '\n';
  const std::size_t start = text.find(rule + "prterun ");
  if (start == std::string::npos) return text;
  const std::size_t end = text.find(rule, start + rule.size());
  return end == std::string::npos ? text : text.erase(start, end + rule.size() - start);
}

/// The line must end with that status and one line that has all these parts, and change no file.
inline void expect_refusal(const std::string& line, const std::vector<std::string>& parts,
                           int status = 2) {
  const auto snapshot = [] {
    std::map<std::string, std::string> files;
    for (const std::string& name : files_in(".")) files[name] = read_file(name);
    return files;
  };
  const auto before = snapshot();
  const Outcome outcome = run(line);
  EXPECT_EQ(outcome.status, status) << line << '\n' << outcome.err;
  const std::string message = without_launchers_remark(
      outcome.err.substr(std::min(outcome.err.find("error: "), outcome.err.size())));
  EXPECT_EQ(std::count(message.begin(), message.end(), '\n'), 1) << line << '\n' << outcome.err;
  for (const std::string& part : parts) EXPECT_THAT(message, testing::HasSubstr(part)) << line;
  EXPECT_TRUE(snapshot() == before) << line << " changed a file";
}

}  // namespace support
