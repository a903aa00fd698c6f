#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

namespace asterism {

/// The record of every file that a run has opened for reading, as it was at first. The readers note
/// them, so a file that is reached through any link is here too.
class InputRecord {
 public:
  /// While it lives, what this thread opens goes into `record`, which may be null.
  class Scope {
   public:
    explicit Scope(InputRecord* record) { current_ = record; }
    ~Scope() { current_ = outer_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    InputRecord* outer_ = current_;
  };

  /// This thread's, or null.
  static InputRecord* current() { return current_; }

  /// A beamline adds its later scans to an HDF5 file, and leaves the earlier ones as they are.
  enum class Growth { is_a_change, is_allowed };

  /// To be called before a file is opened. What is no regular file is passed over.
  static void note(const std::filesystem::path& path, Growth growth = Growth::is_a_change);

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

  /// Gives the files that several threads have noted an order that is the same in every run.
  void sort_from(std::size_t first);

  /// Throws RunError if a file has been replaced or changed.
  void check_unchanged() const;

  void clear() { files_.clear(); }

  /// What tells files of one name and size apart. Copies on several nodes differ in their times.
  enum class FileIdentity { times, samples };

  /// A line for each file. It names no folder, so that the files may be moved.
  [[nodiscard]] std::string describe(FileIdentity identity) const;

 private:
  struct File {
    std::filesystem::path path;
    struct stat status;
    /// Checksums of some blocks, if it may grow.
    std::vector<std::uint32_t> samples;

    [[nodiscard]] bool has_changed() const;
  };

  static inline thread_local InputRecord* current_ = nullptr;
  mutable std::mutex mutex_;
  std::vector<File> files_;
  std::unordered_set<std::string> names_;
  std::set<std::pair<dev_t, ino_t>> inodes_;
};

}  // namespace asterism
