#include "base/files/output_file.hpp"

#include <gmock/gmock.h>

#include <latch>
#include <thread>

#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"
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

}  // namespace
