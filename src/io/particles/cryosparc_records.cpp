#include "io/particles/cryosparc_records.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

const RecordReader::Field& uid_of(const RecordReader& records) {
  const RecordReader::Field* uid = records.find("uid");
  if (uid == nullptr)
    throw Finding(fmt::format("{} has no field uid", records.path().string()),
                  Finding::Cause::uid_field);
  return *uid;
}

}  // namespace

bool CryosparcRecords::Field::is_zero() const {
  for (std::size_t i = 0; field != nullptr && i < field->count; ++i) {
    if (file->any_number(*field, i) != 0) return false;
  }
  return true;
}

CryosparcRecords::Passthrough::Passthrough(const std::filesystem::path& path) : records(path) {
  const RecordReader::Field& uid = uid_of(records);
  index_by_uid.reserve(records.rows());
  for (std::size_t i = 0; i < records.rows(); ++i) {
    records.go_to(i);
    index_by_uid.emplace_back(records.identifier(uid), i);
  }
  std::ranges::sort(index_by_uid);
  const auto twice =
      std::ranges::adjacent_find(index_by_uid, {}, [](const auto& entry) { return entry.first; });
  if (twice != index_by_uid.end()) {
    fail_input("{} has the uid {} in rows {} and {}; expected each once", path.string(),
               twice->first, twice[0].second + 1, twice[1].second + 1);
  }
}

CryosparcRecords::CryosparcRecords(const std::filesystem::path& path,
                                   const ParticleRequest& request)
    : request_(request), main_(path) {
  for (const std::filesystem::path& file : request.passthrough) passthroughs_.emplace_back(file);
  if (!passthroughs_.empty()) uid_ = &uid_of(main_);
}

bool CryosparcRecords::is_ignored(std::string_view name) const {
  return std::ranges::find(request_.ignored_columns, name) != request_.ignored_columns.end();
}

CryosparcRecords::Field CryosparcRecords::find(std::string_view name) const {
  if (is_ignored(name)) return {};
  if (const auto* field = main_.find(name)) return {&main_, field};
  for (const Passthrough& other : passthroughs_) {
    if (const auto* field = other.records.find(name)) return {&other.records, field};
  }
  return {};
}

CryosparcRecords::Field CryosparcRecords::require(std::string_view name, std::string_view purpose,
                                                  bool needed, Finding::Cause cause) const {
  const Field field = find(name);
  if (!field && needed) {
    throw Finding(fmt::format("{} has no field {}", main_.path().string(), name), cause,
                  {std::string(purpose)});
  }
  return field;
}

bool CryosparcRecords::next() {
  if (next_ == main_.rows()) return false;
  main_.go_to(next_++);
  for (auto& [records, index_by_uid] : passthroughs_) {
    const std::uint64_t uid = main_.identifier(*uid_);
    const auto found = std::ranges::lower_bound(index_by_uid, std::pair(uid, std::size_t{0}));
    if (found == index_by_uid.end() || found->first != uid) {
      main_.fail(fmt::format("the uid {} is not in {}; expected the same job's passthrough file",
                             uid, records.path().string()));
    }
    records.go_to(found->second);
  }
  return true;
}

}  // namespace asterism::io
