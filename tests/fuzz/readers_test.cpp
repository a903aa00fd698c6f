// What the fuzzer does at length, briefly and always alike.

#include "fuzz/readers.hpp"

#include <gmock/gmock.h>

#include <random>

#include "support/inputs/files.hpp"

namespace {

TEST(Readers, TakeTheirExamplesAndSurviveDamageToThem) {
  const support::Scratch scratch;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (const auto& [name, reader] : fuzz::readers()) {
    int refused = 0;
    for (const std::string& example : reader.examples()) {
      EXPECT_TRUE(reader.accepts(example)) << name << '\n' << example;
      for (int trial = 0; trial < 300; ++trial) {
        std::string damaged = example;
        // Headers come first.
        const std::size_t at = random() % (random() % example.size() + 1);
        if (trial % 5 == 0) damaged.resize(at);
        if (trial % 5 != 0) damaged[at] = static_cast<char>(random());
        refused += reader.accepts(damaged) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0) << name;
  }
}

TEST(Readers, RefuseBracketsNestedDeeperThanTheStack) {
  const support::Scratch scratch;
  const std::string nest = std::string(400000, '[') + std::string(400000, ']');
  const fuzz::Reader& poni = fuzz::readers().at("poni");
  EXPECT_FALSE(poni.accepts(support::replaced(poni.examples().back(), "[195, 487]", nest)));
}

}  // namespace
