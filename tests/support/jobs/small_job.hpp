#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "reference/cryo/reconstruction.hpp"
#include "support/measures.hpp"
#include "support/refusal.hpp"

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

  static void edit(const fs::path& path, const std::string& from, const std::string& to) {
    write_file(path, replaced(read_file(path), from, to));
  }

  Scratch scratch;
  reference::Scene scene = reference::random_scene({reference::Group()}, 24);

 private:
  Cube expected_;
};

}  // namespace support
