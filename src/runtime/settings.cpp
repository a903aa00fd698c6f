#include "runtime/settings.hpp"

#include <isa-l/crc.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace asterism::runtime {
namespace {

// Enough to tell another data set, and little to read on every rank.
constexpr std::size_t most_files = 16;
constexpr std::size_t most_blocks = 16;
constexpr std::size_t block_bytes = 4096;

std::size_t blocks_in(std::size_t bytes) { return (bytes + block_bytes - 1) / block_bytes; }

std::size_t bytes_of(Element element) {
  return std::array<std::size_t, 7>{1, 2, 2, 4, 4, 4, 8}.at(static_cast<std::size_t>(element));
}

/// Evenly spaced numbers below `count`, with the first and the last.
std::vector<std::size_t> spread(std::size_t count, std::size_t most) {
  std::vector<std::size_t> numbers(std::min(count, most));
  for (std::size_t i = 1; i < numbers.size(); ++i)
    numbers[i] = i * (count - 1) / (numbers.size() - 1);
  return numbers;
}

}  // namespace

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t start) {
  return crc32_gzip_refl(start, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

Settings& Settings::add_files(const std::vector<std::filesystem::path>& files, Proof proof) {
  std::uint32_t sizes = 0;
  std::uint32_t changes = 0;
  std::vector<std::pair<std::filesystem::path, std::size_t>> found;
  for (const std::filesystem::path& file : files) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    found.emplace_back(file, status.st_size);
    sizes = checksum(fmt::format("{} {}\n", file.filename().string(), status.st_size), sizes);
    changes =
        checksum(fmt::format("{} {}\n", status.st_mtim.tv_sec, status.st_mtim.tv_nsec), changes);
  }
  add("names and sizes of the input files", fmt::format("{:08x}", sizes));
  if (proof == Proof::times)
    return add("modification times of the input files", fmt::format("{:08x}", changes));

  std::uint32_t samples = 0;
  for (const std::size_t number : spread(found.size(), most_files)) {
    std::ifstream file(found[number].first, std::ios::binary);
    for (const std::size_t block : spread(blocks_in(found[number].second), most_blocks)) {
      std::string bytes(block_bytes, '\0');
      file.seekg(static_cast<std::streamoff>(block * block_bytes)).read(bytes.data(), block_bytes);
      samples = checksum(bytes, samples);
    }
  }
  return add("samples of the input files' contents", fmt::format("{:08x}", samples));
}

Settings& Settings::add_array(const Input& input) {
  // A stream's array has no values.
  if (!input.array || input.array->data == nullptr) return *this;
  const std::span bytes(static_cast<const std::byte*>(input.array->data),
                        input.array->size * bytes_of(input.array->shape.element));
  std::uint32_t samples = 0;
  for (const std::size_t block : spread(blocks_in(bytes.size()), most_files * most_blocks)) {
    const std::span rest = bytes.subspan(block * block_bytes);
    samples = checksum(rest.first(std::min(rest.size(), block_bytes)), samples);
  }
  return add("size and samples of the input array",
             fmt::format("{} {:08x}", bytes.size(), samples));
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
