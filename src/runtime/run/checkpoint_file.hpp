#pragma once

#include <mutex>

#include "runtime/mpi/ranks.hpp"
#include "runtime/run/fingerprint.hpp"

namespace asterism::runtime {

/// A file of numbered records, each of which is replaced as a whole or not at all;
/// docs/internals/checkpoint.md has the format. Every rank reads what was there at the start, and
/// rank 0 also writes.
class CheckpointFile {
 public:
  struct Shape {
    std::size_t records;
    /// The most bytes of one.
    std::uint64_t capacity;
  };

  /// The run's settings and inputs, as a file of that format states them. Only rank 0 asks.
  using Job = std::function<RunFingerprint(std::uint32_t format)>;

  /// Refuses a file of other settings, and one that another run is using.
  CheckpointFile(Ranks& ranks, std::filesystem::path path, const Job& job, Shape shape);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// As the record was stored at the start; 0 if it was not.
  [[nodiscard]] std::uint64_t progress(std::size_t record) const { return found_[record].progress; }

  /// Fills the parts from that record, and returns the bytes after them. Refuses a damaged one.
  std::string load(std::size_t record, const std::vector<std::span<std::byte>>& parts) const;

  /// From any thread. It counts from the next commit on.
  /// Nothing happens if the record has got further already.
  void store(std::size_t record, std::uint64_t progress,
             const std::vector<std::span<const std::byte>>& parts);
  void commit();

  void remove();

 private:
  struct Entry {
    std::uint64_t progress;
    std::uint64_t size;
    std::uint32_t checksum;
    /// Which of the record's two places holds it.
    std::uint32_t place;
    std::uint64_t unused;
  };

  struct OpenFile {
    int number = -1;
    /// Its name until the first commit, under which it is removed; empty afterwards.
    std::filesystem::path partial;
    ~OpenFile();
  };

  void open_locked(const std::filesystem::path& name, int flags);
  void create(const RunFingerprint& fingerprint);
  void read_head(const Job& job);
  [[nodiscard]] std::uint64_t offset_of(std::size_t record, std::uint32_t place) const;
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  void flush() const;
  [[noreturn]] void fail_damaged() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  OpenFile file_;
  std::uint64_t capacity_;
  std::uint64_t table_at_ = 0;
  std::vector<Entry> found_;

  std::mutex mutex_;
  std::vector<Entry> committed_;
  std::map<std::size_t, Entry> stored_;
};

}  // namespace asterism::runtime
