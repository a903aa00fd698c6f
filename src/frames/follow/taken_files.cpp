#include "frames/follow/taken_files.hpp"

#include <sys/stat.h>

#include <fstream>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "io/codecs/gzip_file.hpp"

namespace asterism::frames {
namespace {

// Empty if there is no such file.
std::string status_of(const std::filesystem::path& file) {
  struct stat found {};
  if (stat(file.c_str(), &found) != 0) return "";
  return fmt::format("{} {} {}.{}", found.st_ino, found.st_size, found.st_mtim.tv_sec,
                     found.st_mtim.tv_nsec);
}

std::uint32_t checksum_of_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 16U);
  std::uint32_t sum = 0;
  while (const auto count = stream.read(block.data(), std::ssize(block)).gcount())
    sum = checksum(std::as_bytes(std::span(block.data(), static_cast<std::size_t>(count))), sum);
  return sum;
}

}  // namespace

void TakenFiles::note(const std::filesystem::path& file, bool is_image) {
  const std::size_t place = by_name_.try_emplace(file, files_.size()).first->second;
  if (place == files_.size()) files_.emplace_back();
  by_status_.erase(files_[place].status);
  files_[place] = {file, status_of(file), is_image, is_image ? checksum_of_file(file) : 0};
  if (!files_[place].status.empty()) by_status_[files_[place].status] = place;
}

bool TakenFiles::has_under_other_name(const std::filesystem::path& file) const {
  if (by_name_.contains(file)) return false;
  if (io::is_compressed_name(file) && by_name_.contains(file.parent_path() / file.stem()))
    return true;
  const auto same = by_status_.find(status_of(file));
  return same != by_status_.end() && status_of(files_[same->second].path) != same->first;
}

// A program that copies a file may set its time afterwards, so only the content tells.
void TakenFiles::check_unchanged(std::size_t most, const std::filesystem::path& growing) {
  for (std::size_t i = 0; i < std::min(most, files_.size()); ++i) {
    File& file = files_[turn_++ % files_.size()];
    if (!file.is_image || file.path == growing) continue;
    const std::string status = status_of(file.path);
    if (status.empty() || status == file.status) continue;
    if (checksum_of_file(file.path) != file.checksum && !status_of(file.path).empty())
      fail_rewritten(file.path);
    file.status = status;
  }
}

std::filesystem::path TakenFiles::find_missing() const {
  for (const File& file : files_) {
    if (status_of(file.path).empty()) return file.path;
  }
  return {};
}

void fail_rewritten(const std::filesystem::path& file) {
  fail_run(
      "{} was written anew after its frames had been integrated, so the curves may be of two "
      "scans; start again",
      file.string());
}

}  // namespace asterism::frames
