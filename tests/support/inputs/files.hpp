#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace support {

namespace fs = std::filesystem;

/// A fresh folder that is the working directory for as long as it lives.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path previous_ = fs::current_path();
  fs::path path_;
};

/// Creates the folders on the way.
void write_file(const fs::path& path, const std::string& bytes);
std::string read_file(const fs::path& path);

/// Every regular file below the folder, sorted.
std::vector<std::string> files_in(const fs::path& folder);

/// Every occurrence; there must be one.
std::string replaced(std::string text, const std::string& from, const std::string& to);

/// ASTERISM_TEST_DATA/FIELD/data, or empty.
fs::path reference_data(const std::string& field = "fourier");

/// What `action` throws as a `Error`, or a sentence that no test expects.
template <class Error, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace support

#define REQUIRE_REFERENCE_DATA() \
  if (support::reference_data().empty()) GTEST_SKIP() << "ASTERISM_TEST_DATA is not set"
