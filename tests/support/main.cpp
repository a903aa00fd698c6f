#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/cuda/gpu.hpp"
#include "support/process.hpp"

// The tests must neither depend on the user's tuning nor touch the user's models.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("STARPU_") || text.starts_with("SLURM_") || text.starts_with("OMP_") ||
        (text.starts_with("ASTERISM_") && !text.starts_with("ASTERISM_TEST_"))) {
      names.push_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
  // Workers spin, so the tests that CTest runs side by side get one each.
  if (std::getenv("ASTERISM_TEST_ONE_WORKER") != nullptr &&
      std::getenv("ASTERISM_TEST_ALL_CORES") == nullptr)
    setenv("STARPU_NCPU", "1", 1);
  // The tests' jobs are too small to start the GPUs unasked.
  if (const std::size_t gpus = asterism::runtime::visible_gpus().size(); gpus > 0)
    setenv("STARPU_NCUDA", std::to_string(gpus).c_str(), 1);
  setenv("XDG_CACHE_HOME", (support::program_folder().parent_path() / "test-cache").c_str(), 1);
  return RUN_ALL_TESTS();
}
