#pragma once

#include <map>
#include <string>
#include <vector>

namespace fuzz {

/// One of our parsers, as the product calls it.
struct Reader {
  /// Reads all of the file. It may throw asterism::InputError, and nothing else.
  void (*read)(const std::string& file);
  std::string file;
  /// Sound files, to start from.
  std::vector<std::string> (*examples)();

  /// Through a file in the working directory. False if the bytes are refused.
  [[nodiscard]] bool accepts(const std::string& bytes) const;
};

const std::map<std::string, Reader>& readers();

}  // namespace fuzz
