#include "base/files/output_file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <latch>
#include <thread>

#include "asterism/error.hpp"
#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/run/checkpoint_file.hpp"
#include "support/inputs/files.hpp"

namespace {

// No part starts or ends with a page.
TEST(OutputFiles, TakeTheirPartsFromManyThreadsAtOnceInMemory) {
  constexpr std::size_t threads = 12;
  constexpr std::size_t parts = 20 * threads;
  constexpr std::size_t part_size = 100003;
  asterism::ScopedVariables variables;
  variables.set("TMPDIR", "/dev/shm");
  const support::Scratch scratch;
  std::string whole(parts * part_size, '\0');
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = static_cast<char>(1 + i % 251);

  asterism::OutputFile file("whole");
  std::latch start(threads);
  std::vector<std::jthread> writers;
  writers.reserve(threads);
  for (std::size_t first = 0; first < threads; ++first) {
    writers.emplace_back([&, first] {
      start.arrive_and_wait();
      for (std::size_t part = first; part < parts; part += threads) {
        const std::size_t offset = part * part_size;
        file.write_at(offset, std::as_bytes(std::span(whole).subspan(offset, part_size)));
      }
    });
  }
  writers.clear();
  file.commit();
  EXPECT_TRUE(support::read_file("whole") == whole);
}

TEST(OutputFiles, ACheckpointThatCannotBeStartedLeavesNothing) {
  namespace rt = asterism::runtime;
  const support::Scratch scratch;
  rt::Ranks ranks(nullptr);
  const auto job = [](std::uint32_t) { return rt::RunFingerprint(); };
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{16, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THROW(rt::CheckpointFile(ranks, "saved", job, {1, 8}), asterism::RunError);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_FALSE(std::filesystem::exists(".saved.partial"));
}

}  // namespace
