#include "runtime/settings.hpp"

#include <isa-l/crc.h>
#include <sys/stat.h>

#include <sstream>

namespace asterism::runtime {

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t start) {
  return crc32_gzip_refl(start, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

Settings& Settings::add_files(const std::vector<std::filesystem::path>& files, Times times) {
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
  if (times == Times::ignored) return *this;
  return add("modification times of the input files", fmt::format("{:08x}", changes));
}

std::optional<std::string> Settings::difference_from(const std::string& theirs) const {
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
