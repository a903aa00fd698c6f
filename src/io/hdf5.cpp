#include "io/hdf5.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <sstream>

#include "io/input_file.hpp"
#include "io/text.hpp"
#include "runtime/environment.hpp"
#include "runtime/fail.hpp"
#include "runtime/input_record.hpp"

namespace asterism::io {
namespace {

std::atomic<bool> is_damaged = false;

bool start_library() {
  // The library's own exit handler would crash on a file that it could not close.
  if (H5dont_atexit() >= 0) {
    std::atexit([] {
      if (!is_damaged) H5close();
    });
  }
  // Many cluster file systems lack locks. A property list would not reach linked files and virtual
  // sources, which HDF5 then refuses, or reads as zeros, while we have them open too.
  const char* locking = "HDF5_USE_FILE_LOCKING";
  runtime::ScopedVariables variables;
  if (std::getenv(locking) == nullptr) variables.set(locking, "FALSE");
  return H5Fget_obj_count(static_cast<hid_t>(H5F_OBJ_ALL), H5F_OBJ_FILE) >= 0;
}

std::recursive_mutex& library_mutex() {
  [[maybe_unused]] static const bool started = start_library();
  static std::recursive_mutex mutex;
  return mutex;
}

void note_file(const std::filesystem::path& path) {
  runtime::InputRecord::note(path, runtime::InputRecord::Growth::is_allowed);
}

// Each file that HDF5 passes through on its way to this object.
void note_linked_files(hid_t file, const std::string& path) {
  if (runtime::InputRecord::current() == nullptr) return;
  std::vector<std::pair<std::string, std::string>> links;
  const auto keep = [](const char* parent, const char*, const char* child, const char*, unsigned*,
                       hid_t, void* list) -> herr_t {
    static_cast<decltype(links)*>(list)->emplace_back(parent, child);
    return 0;
  };
  const Hdf5Id access(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(access, keep, &links);
  H5Oexists_by_name(file, path.c_str(), access);
  for (const auto& [parent, child] : links)
    note_file(find_linked_file(child, parent, "HDF5_EXT_PREFIX").value_or(""));
}

Hdf5Id open_file(const std::filesystem::path& path) {
  note_file(path);
  const InputFile readable(path);
  const Hdf5Lock lock;
  Hdf5Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!file.is_valid())
    fail_input("cannot read {} as HDF5: {}", path.string(), Hdf5Lock::last_error());
  return file;
}

template <class Read>
std::string read_text(const Hdf5Id& type, const Hdf5Id& space, Read read) {
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) return "";
  std::string text(std::min<std::size_t>(H5Tget_size(type), 1U << 20U), '\0');
  if (H5Tis_variable_str(type) > 0) {
    char* characters = nullptr;
    if (read(type, static_cast<void*>(&characters)) < 0 || characters == nullptr) return "";
    text = characters;
    H5free_memory(characters);
  } else if (text.size() != H5Tget_size(type) || read(type, text.data()) < 0) {
    return "";
  }
  return text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
}

// Where the first link on the path that leads nowhere points.
std::optional<std::string> dangling_target(hid_t file, const std::string& path) {
  for (std::size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    const std::string part = path.substr(0, end);
    H5L_info_t link{};
    if (H5Lget_info(file, part.c_str(), &link, H5P_DEFAULT) < 0) break;
    if (link.type == H5L_TYPE_HARD || Hdf5Id(H5Oopen(file, part.c_str(), H5P_DEFAULT)).is_valid())
      continue;
    std::vector<char> value(link.u.val_size + 1);
    H5Lget_val(file, part.c_str(), value.data(), link.u.val_size, H5P_DEFAULT);
    if (link.type != H5L_TYPE_EXTERNAL) return value.data();
    const char* other_file = "";
    const char* other_path = "";
    H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &other_file, &other_path);
    return fmt::format("{}::{}", other_file, other_path);
  }
  return std::nullopt;
}

}  // namespace

Hdf5Lock::Hdf5Lock() : guard_(library_mutex()) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Lock::~Hdf5Lock() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

std::string Hdf5Lock::last_error() {
  std::string cause = "no cause is given";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

Hdf5Id::~Hdf5Id() {
  if (is_valid()) close();
}

bool Hdf5Id::close() {
  const Hdf5Lock lock;
  if (H5Idec_ref(std::exchange(id_, -1)) >= 0) return true;
  is_damaged = true;
  return false;
}

hid_t hdf5_type(PixelFormat format) {
  using enum PixelType;
  const Hdf5Lock lock;
  const std::map<PixelType, std::pair<hid_t, hid_t>> types = {
      {int8, {H5T_STD_I8LE, H5T_STD_I8BE}},        {uint8, {H5T_STD_U8LE, H5T_STD_U8BE}},
      {int16, {H5T_STD_I16LE, H5T_STD_I16BE}},     {uint16, {H5T_STD_U16LE, H5T_STD_U16BE}},
      {int32, {H5T_STD_I32LE, H5T_STD_I32BE}},     {uint32, {H5T_STD_U32LE, H5T_STD_U32BE}},
      {float32, {H5T_IEEE_F32LE, H5T_IEEE_F32BE}}, {float64, {H5T_IEEE_F64LE, H5T_IEEE_F64BE}}};
  const auto [little, big] = types.at(format.type);
  return format.big_endian ? big : little;
}

std::vector<hsize_t> shape_of(const Hdf5Id& dataset) {
  const Hdf5Lock lock;
  const Hdf5Id space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(
      static_cast<std::size_t>(std::max(H5Sget_simple_extent_ndims(space), 0)));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  return shape;
}

bool is_hdf5_name(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == "h5" || extension == "hdf5" || extension == "nxs" || extension == "nx";
}

std::optional<std::filesystem::path> find_linked_file(const std::filesystem::path& name,
                                                      const std::filesystem::path& parent,
                                                      const char* prefix_variable) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path relative = name.is_absolute() ? name.filename() : name;
  std::vector<fs::path> candidates;
  if (name.is_absolute()) candidates.push_back(name);
  const char* prefixes = std::getenv(prefix_variable);
  std::istringstream list(prefixes != nullptr ? prefixes : "");
  for (std::string prefix; std::getline(list, prefix, ':');)
    candidates.push_back(prefix / relative);
  candidates.insert(candidates.end(), {parent.parent_path() / relative, relative,
                                       fs::canonical(parent, ignored).parent_path() / relative});
  for (const fs::path& candidate : candidates) {
    if (fs::exists(candidate, ignored)) return candidate;
  }
  return std::nullopt;
}

Hdf5Name::Hdf5Name(const std::string& name) : file(name.substr(0, name.find("::"))) {
  if (file.native().size() == name.size()) return;
  path = name.substr(file.native().size() + 2);
  if (!path.starts_with('/')) path.insert(0, 1, '/');
  path.erase(std::max<std::size_t>(path.find_last_not_of('/') + 1, 1));
}

bool Hdf5Name::is_hdf5() const {
  std::error_code ignored;
  const Hdf5Lock lock;
  return !path.empty() ||
         (std::filesystem::is_regular_file(file, ignored) && H5Fis_hdf5(file.c_str()) > 0);
}

Hdf5File::Hdf5File(std::filesystem::path path) : path_(std::move(path)), file_(open_file(path_)) {}

bool Hdf5File::has_link(const std::string& path) const {
  const Hdf5Lock lock;
  return H5Lexists(file_, path.c_str(), H5P_DEFAULT) > 0;
}

bool Hdf5File::is_group(const std::string& path) const {
  const Hdf5Lock lock;
  return Hdf5Id(H5Gopen2(file_, path.c_str(), H5P_DEFAULT)).is_valid();
}

bool Hdf5File::is_same(const std::string& path, const std::string& other) const {
  const Hdf5Lock lock;
  // A file keeps its number only while it is open.
  const Hdf5Id first(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
  const Hdf5Id second(H5Oopen(file_, other.c_str(), H5P_DEFAULT));
  H5G_stat_t a{};
  H5G_stat_t b{};
  H5Gget_objinfo(first, ".", true, &a);
  H5Gget_objinfo(second, ".", true, &b);
  return std::ranges::equal(a.fileno, b.fileno) && std::ranges::equal(a.objno, b.objno);
}

std::vector<hsize_t> Hdf5File::shape_of(const std::string& path) const {
  const Hdf5Lock lock;
  return io::shape_of(Hdf5Id(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
}

std::vector<std::string> Hdf5File::links_in(const std::string& group) const {
  const Hdf5Lock lock;
  std::vector<std::string> paths;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &paths,
                     H5P_DEFAULT);
  for (std::string& path : paths) path = std::filesystem::path(group) / path;
  return paths;
}

std::vector<std::string> Hdf5File::groups_in(const std::string& group) const {
  std::vector<std::string> paths = links_in(group);
  std::erase_if(paths, [&](const std::string& path) { return !is_group(path); });
  return paths;
}

std::string Hdf5File::text(const std::string& path) const {
  const Hdf5Lock lock;
  note_linked_files(file_, path);
  const Hdf5Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT));
  return read_text(Hdf5Id(H5Dget_type(dataset)), Hdf5Id(H5Dget_space(dataset)),
                   [&](hid_t type, void* out) {
                     return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
                   });
}

std::string Hdf5File::attribute(const std::string& path, const char* name) const {
  const Hdf5Lock lock;
  const Hdf5Id object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
  const Hdf5Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  return read_text(Hdf5Id(H5Aget_type(attribute)), Hdf5Id(H5Aget_space(attribute)),
                   [&](hid_t type, void* out) { return H5Aread(attribute, type, out); });
}

Hdf5Id Hdf5File::open_dataset(const std::string& path, hid_t access) const {
  const Hdf5Lock lock;
  note_linked_files(file_, path);
  Hdf5Id dataset(H5Dopen2(file_, path.c_str(), access));
  if (dataset.is_valid()) return dataset;
  const std::string cause = Hdf5Lock::last_error();
  if (const auto target = dangling_target(file_, path)) {
    fail_input("{} is a link to {}, which is missing or cannot be read ({})", name_of(path),
               *target, cause);
  }
  if (has_link(path) && !is_group(path)) {
    fail_input("cannot read {}: {}. If a newer HDF5 wrote it, note that this one is {}.{}",
               name_of(path), cause, H5_VERS_MAJOR, H5_VERS_MINOR);
  }
  fail_input("{} has no data set {}", path_.string(), path);
}

}  // namespace asterism::io
