#include "runtime/run/checkpoint_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "base/files/output_file.hpp"
#include "runtime/run/checkpoint_format.hpp"

namespace asterism::runtime {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t format_version = 2;
constexpr std::string_view magic = "asterism checkpoint\n";

struct Head {
  std::array<char, magic.size()> start;
  std::uint32_t version;
  std::uint32_t settings_size;
  std::uint32_t settings_checksum;
};

std::uint64_t whole_pages(std::uint64_t bytes) { return (bytes + 4095) / 4096 * 4096; }

std::uint32_t start_checksum(std::uint64_t record, std::uint64_t progress) {
  return checksum(pack(record) + pack(progress));
}

template <class Values>
auto room_of(Values& values) {
  return std::as_writable_bytes(std::span(values));
}

}  // namespace

std::uint32_t format_of_checkpoint(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return 0;
  std::string start(sizeof(Head), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.starts_with(magic) ? unpack<Head>(start).version : 0;
}

CheckpointFile::OpenFile::~OpenFile() {
  if (!partial.empty()) unlink(partial.c_str());
  if (number >= 0) close(number);
}

CheckpointFile::CheckpointFile(Ranks& ranks, fs::path path, const Job& job, Shape shape)
    : path_(std::move(path)),
      target_(follow_links(path_)),
      capacity_(shape.capacity),
      found_(shape.records) {
  // The file appears only once every rank has come this far.
  ranks.gather({});
  if (ranks.is_root() && fs::exists(target_) && fs::file_size(target_) > 0) {
    open_locked(target_, 0);
    read_head(job);
  } else if (ranks.is_root()) {
    create(job(format_version));
  }
  table_at_ = ranks.from_root([&] { return table_at_; });
  committed_ = found_ = unpack_all<Entry>(ranks.broadcast(pack(found_)));
  if (ranks.is_root() || std::ranges::max(found_, {}, &Entry::progress).progress == 0) return;
  file_.number = open(target_.c_str(), O_RDONLY | O_CLOEXEC);
  if (file_.number < 0) fail_input("cannot read {}: {}", path_.string(), std::strerror(errno));
}

void CheckpointFile::open_locked(const fs::path& name, int flags) {
  file_.number = open(name.c_str(), flags | O_RDWR | O_CLOEXEC, 0666);
  if (file_.number < 0) fail_input("cannot write {}: {}", path_.string(), std::strerror(errno));
  // A job that was just killed may take a moment to go. Some file systems have no locks.
  for (int tries = 0; flock(file_.number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       ++tries) {
    if (tries == 50) fail_input("the checkpoint {} is in use by another run", path_.string());
    Cancellation::check();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

// The name is always the same, so that killed runs leave at most one such file.
void CheckpointFile::create(const RunFingerprint& fingerprint) {
  const fs::path name =
      target_.parent_path() / fmt::format(".{}.partial", target_.filename().string());
  open_locked(name, O_CREAT | O_NOFOLLOW);
  if (!fs::exists(name)) fail_input("the checkpoint {} is in use by another run", path_.string());
  file_.partial = name;
  fs::resize_file(file_.partial, 0);
  const std::string& text = fingerprint.text();
  Head head{{}, format_version, static_cast<std::uint32_t>(text.size()), checksum(text)};
  magic.copy(head.start.data(), magic.size());
  std::string start = pack(head) + text;
  table_at_ = whole_pages(start.size());
  start.resize(table_at_);
  start += pack(found_);
  write_whole(file_.number, path_, 0, room_of(start));
}

void CheckpointFile::read_head(const Job& job) {
  std::string start(std::min(sizeof(Head), fs::file_size(target_)), '\0');
  read_at(0, room_of(start));
  if (!start.starts_with(magic))
    fail_input("`checkpoint.file` {} exists, and is not a checkpoint of Asterism's",
               path_.string());
  if (start.size() < sizeof(Head)) fail_damaged();
  const auto head = unpack<Head>(start);
  if (head.version < 1 || head.version > format_version) {
    fail_input("the checkpoint {} has format {}; expected 1 to {}", path_.string(), head.version,
               format_version);
  }
  if (head.settings_size > fs::file_size(target_)) fail_damaged();
  std::string text(head.settings_size, '\0');
  read_at(sizeof(Head), room_of(text));
  if (checksum(text) != head.settings_checksum) fail_damaged();
  if (const auto difference = job(head.version).difference_from(text)) {
    fail_input("the checkpoint {} is from other input or settings: {}; delete it to start anew",
               path_.string(), *difference);
  }
  table_at_ = whole_pages(sizeof(Head) + text.size());
  read_at(table_at_, room_of(found_));
  const std::uint64_t file_size = fs::file_size(target_);
  for (std::size_t record = 0; const Entry& entry : found_) {
    if (entry.progress > 0 && (entry.place > 1 || entry.size > capacity_ ||
                               offset_of(record, entry.place) + entry.size > file_size))
      fail_damaged();
    ++record;
  }
}

std::uint64_t CheckpointFile::offset_of(std::size_t record, std::uint32_t place) const {
  return table_at_ + whole_pages(found_.size() * sizeof(Entry)) +
         (place * found_.size() + record) * whole_pages(capacity_);
}

std::string CheckpointFile::load(std::size_t record,
                                 const std::vector<std::span<std::byte>>& parts) const {
  const Entry& entry = found_[record];
  std::uint32_t sum = start_checksum(record, entry.progress);
  std::uint64_t done = 0;
  const auto read = [&](std::span<std::byte> part) {
    if (done + part.size() > entry.size) fail_damaged();
    read_at(offset_of(record, entry.place) + done, part);
    sum = checksum(part, sum);
    done += part.size();
  };
  std::ranges::for_each(parts, read);
  std::string rest(entry.size - done, '\0');
  read(room_of(rest));
  if (sum != entry.checksum) fail_damaged();
  return rest;
}

// Into the place that the table does not name, so a kill at any moment leaves the old record whole.
void CheckpointFile::store(std::size_t record, std::uint64_t progress,
                           const std::vector<std::span<const std::byte>>& parts) {
  const std::lock_guard lock(mutex_);
  const Entry& old = committed_[record];
  if (progress <= (stored_.contains(record) ? stored_[record] : old).progress) return;
  stored_.erase(record);
  Entry entry{progress, 0, start_checksum(record, progress), old.progress > 0 ? 1 - old.place : 0,
              0};
  for (const std::span<const std::byte> part : parts) {
    if (entry.size + part.size() > capacity_)
      fail_run("a record of {} is too long", path_.string());
    write_whole(file_.number, path_, offset_of(record, entry.place) + entry.size, part);
    entry.checksum = checksum(part, entry.checksum);
    entry.size += part.size();
  }
  stored_[record] = entry;
}

void CheckpointFile::commit() {
  const std::lock_guard lock(mutex_);
  if (stored_.empty()) return;
  flush();
  // No entry crosses a sector, so each changes at once.
  for (const auto& [record, entry] : stored_) {
    write_whole(file_.number, path_, table_at_ + record * sizeof(Entry),
                std::as_bytes(std::span(&entry, 1)));
    committed_[record] = entry;
  }
  stored_.clear();
  flush();
  if (file_.partial.empty()) return;
  if (rename(file_.partial.c_str(), target_.c_str()) != 0)
    fail_run("cannot write {}: {}", path_.string(), std::strerror(errno));
  file_.partial.clear();
  flush_to_disk(target_.parent_path());
}

void CheckpointFile::remove() { unlink(target_.c_str()); }

void CheckpointFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(file_.number, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail_run("cannot read {}: {}", path_.string(), std::strerror(errno));
    if (got == 0) fail_damaged();
    bytes = bytes.subspan(static_cast<std::size_t>(got));
    offset += static_cast<std::uint64_t>(got);
  }
}

void CheckpointFile::flush() const {
  if (fdatasync(file_.number) != 0)
    fail_run("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void CheckpointFile::fail_damaged() const {
  fail_input("the checkpoint {} is damaged or cut short; delete it to start anew", path_.string());
}

}  // namespace asterism::runtime
