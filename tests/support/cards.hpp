#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <map>
#include <sstream>

#include "support/inputs/files.hpp"
#include "support/process.hpp"

// GPUs for a command, through the stand-in for CUDA. They show placement and memory, not values.

namespace support {

/// Free memory is in MiB, and -1 for a card that another process holds exclusively.
inline std::string card(const std::string& name, int free = 39000, int capability = 120,
                        int later = -2) {
  return fmt::format("{} {} 40000 {} {} ", name, capability, free, later == -2 ? free : later);
}

struct CardUse {
  int resets;
  int launches;
  int peak_mebibytes;
};

inline std::string gpu_log() {
  return fs::temp_directory_path() / fmt::format("asterism-test-{}.gpus", getpid());
}

/// To put before a command. It has no models yet, as on a new machine, and a policy without any.
inline std::string with_cards(const std::string& cards) {
  return fmt::format(
      " env -u STARPU_NCUDA LD_PRELOAD='{}' ASTERISM_TEST_GPUS='{}' "
      "ASTERISM_TEST_GPU_LOG='{}' "
      "STARPU_PERF_MODEL_DIR=/dev/null/none STARPU_NCPU=1 STARPU_SCHED=eager ",
      (program_folder() / "../lib/libcuda_stand_in.so").string(), cards, gpu_log());
}

/// The cards that have been opened since the last call.
inline std::map<std::string, CardUse> take_opened_cards() {
  const std::string path = gpu_log();
  std::map<std::string, CardUse> cards;
  std::istringstream log(read_file(path));
  fs::remove(path);
  for (std::string name; log >> name;) {
    CardUse& use = cards[name];
    log >> use.resets >> use.launches >> use.peak_mebibytes;
    EXPECT_EQ(use.resets, 0) << name;
  }
  return cards;
}

}  // namespace support
