#pragma once

#include <deque>
#include <utility>

#include "io/core/finding.hpp"
#include "io/images/npy.hpp"
#include "io/particles/particles.hpp"

namespace asterism::io {

/// The records of a .cs file, joined by their uid with those of its passthrough files.
class CryosparcRecords {
 public:
  /// A field of the current record, or none.
  struct Field {
    const RecordReader* file = nullptr;
    const RecordReader::Field* field = nullptr;

    explicit operator bool() const { return field != nullptr; }

    [[nodiscard]] double number(std::size_t element = 0) const {
      return file->number(*field, element);
    }
    [[nodiscard]] double number_or(double fallback, std::size_t element = 0) const {
      return field != nullptr ? number(element) : fallback;
    }
    [[nodiscard]] bool is_zero() const;
  };

  CryosparcRecords(const std::filesystem::path& path, const ParticleRequest& request);

  [[nodiscard]] const RecordReader& main() const { return main_; }

  /// From the first file that has it, unless the request ignores it.
  [[nodiscard]] Field find(std::string_view name) const;
  /// Refuses files without it, if it is `needed`.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some callers only want the refusal
  Field require(std::string_view name, std::string_view purpose, bool needed = true,
                Finding::Cause cause = Finding::Cause::other_field) const;
  [[nodiscard]] bool is_ignored(std::string_view name) const;

  /// False after the last record of the main file.
  bool next();

 private:
  struct Passthrough {
    explicit Passthrough(const std::filesystem::path& path);

    RecordReader records;
    /// Sorted.
    std::vector<std::pair<std::uint64_t, std::size_t>> index_by_uid;
  };

  const ParticleRequest& request_;
  RecordReader main_;
  const RecordReader::Field* uid_ = nullptr;
  std::deque<Passthrough> passthroughs_;
  std::size_t next_ = 0;
};

}  // namespace asterism::io
