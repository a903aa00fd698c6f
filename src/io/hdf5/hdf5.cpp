#include "io/hdf5/hdf5.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "base/fail.hpp"
#include "base/files/input_record.hpp"
#include "base/scoped_variables.hpp"
#include "io/core/input_file.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

std::atomic<bool> is_damaged = false;
// Guarded by the library's mutex.
int locks_held = 0;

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
  ScopedVariables variables;
  if (std::getenv(locking) == nullptr) variables.set(locking, "FALSE");
  return H5Fget_obj_count(static_cast<hid_t>(H5F_OBJ_ALL), H5F_OBJ_FILE) >= 0;
}

std::recursive_mutex& library_mutex() {
  [[maybe_unused]] static const bool started = start_library();
  static std::recursive_mutex mutex;
  return mutex;
}

void note_file(const std::filesystem::path& path) {
  InputRecord::note(path, InputRecord::Growth::is_allowed);
}

// HDF5 refuses a SWMR file without that flag, and with it would not notice a truncated file.
unsigned flags_for(const std::filesystem::path& path) {
  return has_swmr_writer(path) ? H5F_ACC_RDONLY | H5F_ACC_SWMR_READ : H5F_ACC_RDONLY;
}

using LinkedFiles = std::vector<std::filesystem::path>;

// A linked file would inherit the flags of its parent, though only one of them may have a writer.
// Each that HDF5 passes through is added to `passed`, unless that is null.
Hdf5Id access_list(hid_t kind, LinkedFiles* passed = nullptr) {
  const auto choose = [](const char* parent, const char*, const char* child, const char*,
                         unsigned* flags, hid_t, void* list) -> herr_t {
    const auto file = find_linked_file(child, parent, "HDF5_EXT_PREFIX").value_or("");
    if (list != nullptr) static_cast<LinkedFiles*>(list)->push_back(file);
    *flags = flags_for(file);
    return 0;
  };
  const Hdf5Lock lock;
  Hdf5Id access(H5Pcreate(kind));
  H5Pset_elink_cb(access, choose, passed);
  return access;
}

// Each file that HDF5 passes through on its way to this object.
void note_linked_files(hid_t file, const std::string& path) {
  if (InputRecord::current() == nullptr) return;
  LinkedFiles files;
  H5Oexists_by_name(file, path.c_str(), access_list(H5P_LINK_ACCESS, &files));
  for (const std::filesystem::path& linked : files) note_file(linked);
}

// For the message about something that HDF5 cannot open.
std::string version_advice(const std::string& cause) {
  if (cause.find("version") == std::string::npos) return "";
  return fmt::format(
      ". It seems to be from a newer HDF5 than the {}.{}.{} that this Asterism is built with; "
      "build Asterism with a newer one, or copy the file with that HDF5's h5repack -f GZIP=1",
      H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

Hdf5Id open_file(const std::filesystem::path& path) {
  note_file(path);
  const InputFile readable(path);
  const Hdf5Lock lock;
  Hdf5Id file(H5Fopen(path.c_str(), flags_for(path), H5P_DEFAULT));
  if (file.is_valid()) return file;
  const std::string cause = Hdf5Lock::last_error();
  fail_input("cannot read {} as HDF5: {}{}", path.string(), cause, version_advice(cause));
}

template <class Read>
std::vector<std::string> read_texts(const Hdf5Id& type, const Hdf5Id& space, Read read) {
  constexpr std::size_t most_bytes = 1U << 20U;
  if (H5Tget_class(type) != H5T_STRING) return {};
  const auto count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(space));
  const std::size_t size = H5Tget_size(type);
  if (count == 0 || size == 0 || count > most_bytes / size) return {};
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (read(type, static_cast<void*>(pointers.data())) < 0) return {};
    for (char* characters : pointers) {
      texts.emplace_back(characters != nullptr ? characters : "");
      H5free_memory(characters);
    }
  } else {
    std::string all(count * size, '\0');
    if (read(type, all.data()) < 0) return {};
    for (std::size_t i = 0; i < count; ++i) texts.push_back(all.substr(i * size, size));
  }
  for (std::string& text : texts) text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
  return texts;
}

std::string only_one_of(const std::vector<std::string>& texts) {
  return texts.size() == 1 ? texts.front() : "";
}

// Where the first link on the path that leads nowhere points.
std::optional<std::string> dangling_target(hid_t file, const std::string& path, hid_t access) {
  for (std::size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    const std::string part = path.substr(0, end);
    H5L_info_t link{};
    if (H5Lget_info(file, part.c_str(), &link, access) < 0) break;
    if (link.type == H5L_TYPE_HARD || Hdf5Id(H5Oopen(file, part.c_str(), access)).is_valid())
      continue;
    std::vector<char> value(link.u.val_size + 1);
    H5Lget_val(file, part.c_str(), value.data(), link.u.val_size, access);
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
  ++locks_held;
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Lock::~Hdf5Lock() {
  // Errors that stay with another thread keep HDF5 from closing.
  if (--locks_held == 0) H5Eclear2(H5E_DEFAULT);
  H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
}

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
      {int64, {H5T_STD_I64LE, H5T_STD_I64BE}},     {uint64, {H5T_STD_U64LE, H5T_STD_U64BE}},
      {float32, {H5T_IEEE_F32LE, H5T_IEEE_F32BE}}, {float64, {H5T_IEEE_F64LE, H5T_IEEE_F64BE}}};
  const auto [little, big] = types.at(format.type);
  return format.big_endian ? big : little;
}

std::vector<hsize_t> sides_of(const Hdf5Id& space) {
  const Hdf5Lock lock;
  std::vector<hsize_t> shape(
      static_cast<std::size_t>(std::max(H5Sget_simple_extent_ndims(space), 0)));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  return shape;
}

// From version 3 on, the superblock has that as a bit of its twelfth byte. It lies at byte 0, 512,
// 1024, 2048 and so on.
bool has_swmr_writer(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 12> start{};
  for (std::streamoff offset = 0; file.seekg(offset).read(start.data(), start.size());
       offset = std::max<std::streamoff>(2 * offset, 512)) {
    if (std::string_view(start.data(), 8) == "\x89HDF\r\n\x1a\n")
      return start[8] >= 3 && (start[11] & 4) != 0;
  }
  return false;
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

Hdf5File::Hdf5File(std::filesystem::path path)
    : path_(std::move(path)), file_(open_file(path_)), links_(access_list(H5P_LINK_ACCESS)) {}

Hdf5Id Hdf5File::open_object(const std::string& path) const {
  return Hdf5Id(H5Oopen(file_, path.c_str(), links_));
}

bool Hdf5File::has_link(const std::string& path) const {
  const Hdf5Lock lock;
  return H5Lexists(file_, path.c_str(), links_) > 0;
}

bool Hdf5File::is_group(const std::string& path) const {
  const Hdf5Lock lock;
  return H5Iget_type(open_object(path)) == H5I_GROUP;
}

bool Hdf5File::has_attribute(const std::string& path, const char* name) const {
  const Hdf5Lock lock;
  return H5Aexists(open_object(path), name) > 0;
}

bool Hdf5File::is_same(const std::string& path, const std::string& other) const {
  const Hdf5Lock lock;
  // A file keeps its number only while it is open.
  const Hdf5Id first = open_object(path);
  const Hdf5Id second = open_object(other);
  if (!first.is_valid() || !second.is_valid()) return false;
  H5G_stat_t a{};
  H5G_stat_t b{};
  H5Gget_objinfo(first, ".", true, &a);
  H5Gget_objinfo(second, ".", true, &b);
  return std::ranges::equal(a.fileno, b.fileno) && std::ranges::equal(a.objno, b.objno);
}

std::vector<hsize_t> Hdf5File::shape_of(const std::string& path) const {
  const Hdf5Lock lock;
  return sides_of(Hdf5Id(H5Dget_space(open_object(path))));
}

bool Hdf5File::can_grow(const std::string& path) const {
  const Hdf5Lock lock;
  const Hdf5Id space(H5Dget_space(open_object(path)));
  const std::vector<hsize_t> shape = sides_of(space);
  std::vector<hsize_t> most(shape.size());
  H5Sget_simple_extent_dims(space, nullptr, most.data());
  return most != shape;
}

std::vector<std::string> Hdf5File::links_in(const std::string& group) const {
  const Hdf5Lock lock;
  std::vector<std::string> paths;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &paths,
                     links_);
  for (std::string& path : paths) path = std::filesystem::path(group) / path;
  return paths;
}

std::vector<std::string> Hdf5File::groups_in(const std::string& group) const {
  std::vector<std::string> paths = links_in(group);
  std::erase_if(paths, [&](const std::string& path) { return !is_group(path); });
  return paths;
}

std::string Hdf5File::text(const std::string& path) const { return only_one_of(texts(path)); }

std::string Hdf5File::attribute(const std::string& path, const char* name) const {
  return only_one_of(attribute_texts(path, name));
}

std::vector<std::string> Hdf5File::texts(const std::string& path) const {
  const Hdf5Lock lock;
  note_linked_files(file_, path);
  const Hdf5Id dataset = open_object(path);
  return read_texts(Hdf5Id(H5Dget_type(dataset)), Hdf5Id(H5Dget_space(dataset)),
                    [&](hid_t type, void* out) {
                      return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
                    });
}

std::vector<std::string> Hdf5File::attribute_texts(const std::string& path,
                                                   const char* name) const {
  const Hdf5Lock lock;
  const Hdf5Id object = open_object(path);
  const Hdf5Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  return read_texts(Hdf5Id(H5Aget_type(attribute)), Hdf5Id(H5Aget_space(attribute)),
                    [&](hid_t type, void* out) { return H5Aread(attribute, type, out); });
}

std::vector<double> Hdf5File::attribute_numbers(const std::string& path, const char* name,
                                                hssize_t count) const {
  const Hdf5Lock lock;
  const Hdf5Id object = open_object(path);
  const Hdf5Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  std::vector<double> values(static_cast<std::size_t>(count));
  if (H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) != count ||
      H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0)
    return {};
  return values;
}

std::pair<std::filesystem::path, std::string> Hdf5File::home_of(const std::string& path) const {
  const Hdf5Lock lock;
  const Hdf5Id object = open_object(path);
  return {name_from(H5Fget_name, object), name_from(H5Iget_name, object)};
}

Hdf5Id Hdf5File::open_dataset(const std::string& path, std::size_t cache_bytes) const {
  constexpr std::size_t cache_slots = 12421;
  const Hdf5Lock lock;
  note_linked_files(file_, path);
  const Hdf5Id access = access_list(H5P_DATASET_ACCESS);
  if (cache_bytes > 0) H5Pset_chunk_cache(access, cache_slots, cache_bytes, 1);
  Hdf5Id dataset(H5Dopen2(file_, path.c_str(), access));
  if (dataset.is_valid()) return dataset;
  const std::string cause = Hdf5Lock::last_error();
  if (const auto target = dangling_target(file_, path, links_)) {
    fail_input("{} is a link to {}, which is missing or cannot be read ({}){}", name_of(path),
               *target, cause, version_advice(cause));
  }
  if (has_link(path) && !is_group(path))
    fail_input("cannot read {}: {}{}", name_of(path), cause, version_advice(cause));
  fail_input("{} has no data set {}", path_.string(), path);
}

}  // namespace asterism::io
