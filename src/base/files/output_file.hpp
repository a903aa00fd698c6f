#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace asterism {

/// A file that appears under its name only when it is whole. Until then it has a hidden name
/// beside it, which the destructor removes. It takes over the permissions of a file that it
/// replaces.
class OutputFile {
 public:
  /// Throws InputError if the file cannot be created.
  explicit OutputFile(std::filesystem::path path);
  /// Takes over the whole file for which another process's hand_over() gave this name.
  OutputFile(std::filesystem::path path, const std::string& hidden_name);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Any thread may write its own part.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void write(std::string_view text) const { write_at(0, std::as_bytes(std::span(text))); }

  /// Frees the descriptor of a whole file that has to wait for others.
  void close();
  void commit();
  /// Closes a whole file and returns its hidden name, so that another process can commit it. The
  /// destructor still removes it if that has not happened.
  std::string hand_over();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  /// For a library that opens files itself.
  [[nodiscard]] const std::filesystem::path& partial_path() const { return partial_; }

 private:
  void inherit_permissions();

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::optional<unsigned> mode_;
  int descriptor_ = -1;
};

/// Throws RunError, with the name, unless all the bytes are written.
void write_whole(int descriptor, const std::filesystem::path& name, std::uint64_t offset,
                 std::span<const std::byte> bytes);

/// Where a file of this name lies, or would be made: links are followed even if they lead nowhere.
std::filesystem::path follow_links(const std::filesystem::path& path);

/// Waits until a file, or a folder's list of names, is on the disk. Throws RunError.
void flush_to_disk(const std::filesystem::path& path);

/// The durability of outputs: whether they must be on the disk, and not only in the system's cache,
/// before the run goes on.
enum class Durability { cached, flushed };

/// Puts whole files in place, and removes those that they outdate.
void commit_outputs(std::list<OutputFile>& files,
                    const std::vector<std::filesystem::path>& removals,
                    Durability durability = Durability::cached);

}  // namespace asterism
