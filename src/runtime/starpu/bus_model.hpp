#pragma once

#include <filesystem>
#include <string_view>

#include "runtime/cuda/gpu_choice.hpp"
#include "runtime/machine/host.hpp"

namespace asterism::runtime {

/// A private folder with StarPU's files on the speed of the bus, written from our own figures. If
/// StarPU found none, it would measure every visible GPU and then reset it, which destroys the host
/// program's memory there.
class BusModel {
 public:
  /// What StarPU must take for the host's name.
  static constexpr const char* host_name = "asterism";

  BusModel(const Host& host, const GpuChoice& choice);
  ~BusModel();
  BusModel(const BusModel&) = delete;
  BusModel& operator=(const BusModel&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  /// Makes the folder, so that the destructor runs if writing fails.
  BusModel();
  void write(std::string_view ending, std::string_view text) const;

  std::filesystem::path folder_;
};

}  // namespace asterism::runtime
