// libFuzzer's way in. scripts/fuzz runs it.

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "fuzz/readers.hpp"
#include "support/inputs/files.hpp"

namespace {

const fuzz::Reader* chosen = nullptr;

}  // namespace

/// Puts the examples of the reader that ASTERISM_TEST_READER names into corpus/. Without one, it
/// lists the readers.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* wanted = std::getenv("ASTERISM_TEST_READER");
  if (wanted == nullptr || !fuzz::readers().contains(wanted)) {
    for (const auto& [name, reader] : fuzz::readers()) std::cout << name << '\n';
    std::exit(wanted == nullptr ? 0 : 2);
  }
  chosen = &fuzz::readers().at(wanted);
  for (int number = 0; const std::string& example : chosen->examples())
    support::write_file("corpus/example" + std::to_string(number++), example);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static_cast<void>(chosen->accepts({bytes, bytes + size}));
  return 0;
}
