#include "base/files/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <random>
#include <set>
#include <utility>

#include "base/fail.hpp"

namespace asterism {

namespace fs = std::filesystem;

fs::path follow_links(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path target = fs::absolute(path);
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(target, error); ++links)
    target = target.parent_path() / fs::read_symlink(target);
  target = fs::weakly_canonical(target, error);
  if (error) fail_input("cannot write {}: {}", path.string(), error.message());
  return target;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), target_(follow_links(path_)) {
  if (fs::exists(target_) && !fs::is_regular_file(target_)) {
    fail_input("cannot write {}: it exists and is not a regular file", path_.string());
  }
  if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) {
    fail_input("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
  partial_ = target_.parent_path() / fmt::format(".asterism-{:08x}{:08x}.partial",
                                                 std::random_device()(), std::random_device()());
  descriptor_ = open(partial_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                     fs::exists(target_) ? 0600 : 0666);
  if (descriptor_ < 0) fail_input("cannot write {}: {}", path_.string(), std::strerror(errno));
  inherit_permissions();
}

OutputFile::OutputFile(fs::path path, const std::string& hidden_name)
    : path_(std::move(path)),
      target_(follow_links(path_)),
      partial_(target_.parent_path() / hidden_name) {}

// Not every file system keeps owners and access lists, and only root may give a file away.
void OutputFile::inherit_permissions() {
  struct stat old {};
  if (stat(target_.c_str(), &old) != 0) return;
  mode_ = old.st_mode & 0777U;
  // The group's rights must not pass to another group.
  if (fchown(descriptor_, old.st_uid, old.st_gid) != 0 &&
      fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) != 0)
    mode_ = (*mode_ & 0707U) | (*mode_ & (*mode_ << 3U) & 0070U);
  constexpr const char* access_list = "system.posix_acl_access";
  std::array<char, 4096> list{};
  const ssize_t size = getxattr(target_.c_str(), access_list, list.data(), list.size());
  if (size > 0) fsetxattr(descriptor_, access_list, list.data(), static_cast<std::size_t>(size), 0);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!partial_.empty()) unlink(partial_.c_str());
}

void write_whole(int descriptor, const fs::path& name, std::uint64_t offset,
                 std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_run("cannot write {}: {}", name.string(), std::strerror(errno));
    bytes = bytes.subspan(static_cast<std::size_t>(written));
    offset += static_cast<std::uint64_t>(written);
  }
}

void OutputFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  write_whole(descriptor_, path_, offset, bytes);
}

void OutputFile::close() {
  // Network file systems report a full disk only on closing.
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) {
    fail_run("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
}

std::string OutputFile::hand_over() {
  close();
  if (mode_) chmod(partial_.c_str(), *mode_);
  return partial_.filename();
}

void OutputFile::commit() {
  hand_over();
  if (rename(partial_.c_str(), target_.c_str()) != 0) {
    fail_run("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
  partial_.clear();
}

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  // Some file systems cannot flush a folder, and one may be writable but not readable.
  if (error != 0 && error != EINVAL && error != EACCES)
    fail_run("cannot flush {} to the disk: {}", path.string(), std::strerror(error));
}

void commit_outputs(std::list<OutputFile>& files, const std::vector<fs::path>& removals,
                    Durability durability) {
  std::set<fs::path> folders;
  for (OutputFile& file : files) {
    file.close();
    if (durability == Durability::cached) continue;
    flush_to_disk(file.partial_path());
    folders.insert(file.target().parent_path());
  }
  for (const fs::path& path : removals) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT)
      fail_run("cannot remove {}, which is outdated: {}", path.string(), std::strerror(errno));
  }
  for (OutputFile& file : files) file.commit();
  std::ranges::for_each(folders, flush_to_disk);
}

}  // namespace asterism
