#pragma once

#include <filesystem>
#include <string>

#include "runtime/cache_folder.hpp"

namespace asterism::runtime {

/// A private folder in which StarPU finds or measures the bus. StarPU aborts on a file that is
/// half written or cannot be written, so it never gets to see the shared cache.
class BusModel {
 public:
  /// Copies in the cache's files for `host`, if they are all whole.
  BusModel(const CacheFolder& cache, std::string host);
  ~BusModel();
  BusModel(const BusModel&) = delete;
  BusModel& operator=(const BusModel&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::string& host() const { return host_; }

  /// Copies back what StarPU has measured.
  void publish() const;

 private:
  [[nodiscard]] std::filesystem::path name(const char* part) const;

  const CacheFolder& cache_;
  std::string host_;
  std::filesystem::path folder_;
};

}  // namespace asterism::runtime
