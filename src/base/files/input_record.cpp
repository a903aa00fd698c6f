#include "base/files/input_record.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"

namespace asterism {
namespace {

// Of the file's first `size` bytes.
std::vector<std::uint32_t> sample_file(const std::filesystem::path& path, off_t size) {
  std::ifstream file(path, std::ios::binary);
  std::vector<std::uint32_t> sums;
  for (const auto [offset, length] : sampled_blocks(static_cast<std::size_t>(size), 16)) {
    std::string bytes(length, '\0');
    file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    sums.push_back(checksum(bytes));
  }
  return sums;
}

}  // namespace

void InputRecord::note(const std::filesystem::path& path, Growth growth) {
  InputRecord* record = current_;
  if (record == nullptr) return;
  if (const std::lock_guard lock(record->mutex_); !record->names_.insert(path).second) return;
  File file{path};
  if (stat(path.c_str(), &file.status) != 0 || !S_ISREG(file.status.st_mode)) return;
  if (growth == Growth::is_allowed) file.samples = sample_file(path, file.status.st_size);
  const std::lock_guard lock(record->mutex_);
  if (record->inodes_.emplace(file.status.st_dev, file.status.st_ino).second)
    record->files_.push_back(std::move(file));
}

std::vector<std::filesystem::path> InputRecord::paths() const {
  std::vector<std::filesystem::path> all(files_.size());
  std::ranges::transform(files_, all.begin(), &File::path);
  return all;
}

void InputRecord::sort_from(std::size_t first) {
  std::ranges::sort(std::span(files_).subspan(first), {},
                    [](const File& file) -> const std::string& { return file.path.native(); });
}

bool InputRecord::File::has_changed() const {
  struct stat now {};
  // A file that is gone has either been read already, or has failed the run.
  if (stat(path.c_str(), &now) != 0) return false;
  if (now.st_ino != status.st_ino) return true;
  if (now.st_size > status.st_size && !samples.empty()) {
    // An addition rewrites a few blocks, and a copy of another file rewrites nearly all.
    const std::vector<std::uint32_t> later = sample_file(path, status.st_size);
    return 2 * std::inner_product(samples.begin(), samples.end(), later.begin(), std::size_t{0},
                                  std::plus(), std::equal_to()) <
           samples.size();
  }
  return now.st_size != status.st_size || now.st_mtim.tv_sec != status.st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != status.st_mtim.tv_nsec;
}

void InputRecord::check_unchanged() const {
  const std::lock_guard lock(mutex_);
  const auto changed = std::ranges::find_if(files_, &File::has_changed);
  if (changed == files_.end()) return;
  fail_run("{} was replaced or changed during the run, so the result could mix two versions of it",
           changed->path.string());
}

std::string InputRecord::describe(FileIdentity identity) const {
  // Enough to tell another data set, and little to read on every rank.
  constexpr std::size_t most_sampled_files = 16;
  const std::vector<std::size_t> sampled = spread(files_.size(), most_sampled_files);
  std::string text;
  for (std::size_t number = 0; const auto& [path, status, samples] : files_) {
    text += fmt::format("input {}: {} bytes", path.filename().string(), status.st_size);
    if (identity == FileIdentity::times) {
      text +=
          fmt::format(", modified at {}.{:09} s", status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    } else if (std::ranges::binary_search(sampled, number)) {
      const std::vector<std::uint32_t> sums = sample_file(path, status.st_size);
      text += fmt::format(", contents {:08x}", checksum(std::as_bytes(std::span(sums))));
    }
    text += '\n';
    ++number;
  }
  return text;
}

}  // namespace asterism
