#pragma once

#include <hdf5.h>

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/core/pixels.hpp"

namespace asterism::io {

/// The lock that is held around every call: HDF5 need not be thread-safe, and would print its
/// errors.
class Hdf5Lock {
 public:
  Hdf5Lock();
  ~Hdf5Lock();

  /// The innermost cause of the last failure.
  [[nodiscard]] static std::string last_error();

 private:
  std::lock_guard<std::recursive_mutex> guard_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// The owner of an HDF5 identifier of any kind.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Hdf5Id();

  // NOLINTNEXTLINE(google-explicit-constructor): it stands wherever the C library takes one
  operator hid_t() const { return id_; }
  [[nodiscard]] bool is_valid() const { return id_ >= 0; }
  /// False if what is left of a file cannot be written.
  bool close();

 private:
  hid_t id_;
};

/// Of any but float16.
hid_t hdf5_type(PixelFormat format);

/// Of a data space; empty if it is no array.
std::vector<hsize_t> sides_of(const Hdf5Id& space);

/// For HDF5's functions that give a name's length when they get no buffer.
template <class Get, class... Args>
std::string name_from(Get get, const Args&... args) {
  std::string name(static_cast<std::size_t>(std::max<ssize_t>(get(args..., nullptr, 0), 0)), '\0');
  get(args..., name.data(), name.size() + 1);
  return name;
}

/// Whether a program has the file open in single-writer, multiple-reader (SWMR) mode.
bool has_swmr_writer(const std::filesystem::path& path);

/// By its extension.
bool is_hdf5_name(const std::filesystem::path& path);

/// The file that a link or a virtual data set in `parent` names, looked for as HDF5 does.
std::optional<std::filesystem::path> find_linked_file(const std::filesystem::path& name,
                                                      const std::filesystem::path& parent,
                                                      const char* prefix_variable);

/// The parts of a name such as "file.h5::/path". The path is empty if there is no "::".
struct Hdf5Name {
  std::filesystem::path file;
  std::string path;

  explicit Hdf5Name(const std::string& name);

  /// By the file's content.
  [[nodiscard]] bool is_hdf5() const;
};

/// An HDF5 file, open for reading its small items. A path that leads through a dangling link is
/// simply absent.
class Hdf5File {
 public:
  explicit Hdf5File(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For messages.
  [[nodiscard]] std::string name_of(const std::string& path) const {
    return path_.string() + "::" + path;
  }

  /// True for a dangling link too, so that a needed one is reported and not passed over.
  [[nodiscard]] bool has_link(const std::string& path) const;
  [[nodiscard]] bool is_group(const std::string& path) const;
  [[nodiscard]] bool has_attribute(const std::string& path, const char* name) const;
  [[nodiscard]] bool is_same(const std::string& path, const std::string& other) const;
  /// Their full paths, in order.
  [[nodiscard]] std::vector<std::string> links_in(const std::string& group) const;
  [[nodiscard]] std::vector<std::string> groups_in(const std::string& group) const;
  /// Empty if it is no array.
  [[nodiscard]] std::vector<hsize_t> shape_of(const std::string& path) const;
  /// Whether a data set may be made longer.
  [[nodiscard]] bool can_grow(const std::string& path) const;

  /// Empty if absent. Strings may have a fixed or a variable length, and be arrays of one.
  [[nodiscard]] std::string text(const std::string& path) const;
  [[nodiscard]] std::string attribute(const std::string& path, const char* name) const;
  /// The same for lists of strings.
  [[nodiscard]] std::vector<std::string> texts(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> attribute_texts(const std::string& path,
                                                         const char* name) const;
  /// Empty unless the attribute has that many.
  [[nodiscard]] std::vector<double> attribute_numbers(const std::string& path, const char* name,
                                                      hssize_t count) const;

  /// The file and the path at which an object lies, behind any external links.
  [[nodiscard]] std::pair<std::filesystem::path, std::string> home_of(
      const std::string& path) const;

  /// Throws InputError, naming the target if a link dangles. The cache is for decoded chunks.
  [[nodiscard]] Hdf5Id open_dataset(const std::string& path, std::size_t cache_bytes = 0) const;

 private:
  /// Not valid if it is absent.
  [[nodiscard]] Hdf5Id open_object(const std::string& path) const;

  std::filesystem::path path_;
  Hdf5Id file_;
  /// The access list with which links are followed.
  Hdf5Id links_;
};

}  // namespace asterism::io
