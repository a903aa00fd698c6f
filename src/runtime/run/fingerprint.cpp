#include "runtime/run/fingerprint.hpp"

#include <sys/stat.h>

#include <sstream>

#include "base/files/checksum.hpp"

namespace asterism::runtime {

RunFingerprint& RunFingerprint::add_format_1_files(
    const std::vector<std::filesystem::path>& files) {
  std::uint32_t sizes = 0;
  std::uint32_t changes = 0;
  for (const std::filesystem::path& file : files) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    sizes = checksum(fmt::format("{} {}\n", file.filename().string(), status.st_size), sizes);
    changes =
        checksum(fmt::format("{} {}\n", status.st_mtim.tv_sec, status.st_mtim.tv_nsec), changes);
  }
  add("names and sizes of the input files", fmt::format("{:08x}", sizes));
  return add("modification times of the input files", fmt::format("{:08x}", changes));
}

std::string RunFingerprint::series_key() const {
  return fmt::format("settings {:08x}", checksum(text_));
}

std::optional<std::string> RunFingerprint::difference_from(const std::string& theirs) const {
  std::istringstream here(text_);
  std::istringstream there(theirs);
  while (here || there) {
    std::string own;
    std::string other;
    std::getline(here, own);
    std::getline(there, other);
    if (own != other) return fmt::format("'{}' there and '{}' here", other, own);
  }
  return std::nullopt;
}

}  // namespace asterism::runtime
