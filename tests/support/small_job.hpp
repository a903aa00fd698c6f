#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "reference/reconstruction.hpp"
#include "support/measures.hpp"
#include "support/process.hpp"

namespace support {

/// A scratch folder with particles.star and its stack, particles1.mrcs.
class SmallJob : public testing::Test {
 protected:
  static constexpr const char* command =
      " reconstruct_fourier -i particles.star --ctf -o map.mrc --report report.json ";

  SmallJob() { reference::write_scene(scene); }

  /// Runs `command` after the variables and before the flags, and checks its map.
  void expect_right_map(const std::string& variables, const std::string& flags = "") {
    if (expected_.box == 0) expected_ = reference::reconstruct(scene, {});
    fs::remove("map.mrc");
    run_ok(variables + command + flags);
    EXPECT_LT(relative_error(read_cube("map.mrc"), expected_), 1e-4) << variables << ' ' << flags;
  }

  /// The line must end with that status and one line that has all these parts, and change no file.
  static void expect_refusal(const std::string& line, const std::vector<std::string>& parts,
                             int status = 2) {
    const auto snapshot = [] {
      std::map<std::string, std::string> files;
      for (const std::string& name : files_in(".")) files[name] = read_file(name);
      return files;
    };
    const auto before = snapshot();
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, status) << line << '\n' << outcome.err;
    const std::string message =
        outcome.err.substr(std::min(outcome.err.find("error: "), outcome.err.size()));
    EXPECT_EQ(std::count(message.begin(), message.end(), '\n'), 1) << line << '\n' << outcome.err;
    for (const std::string& part : parts) EXPECT_THAT(message, testing::HasSubstr(part)) << line;
    EXPECT_TRUE(snapshot() == before) << line << " changed a file";
  }

  static void edit(const fs::path& path, const std::string& from, const std::string& to) {
    write_file(path, replaced(read_file(path), from, to));
  }

  Scratch scratch;
  reference::Scene scene = reference::random_scene({reference::Group()}, 24);

 private:
  Cube expected_;
};

}  // namespace support
