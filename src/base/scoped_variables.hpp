#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace asterism {

/// A guard that sets environment variables while it lives. StarPU and HDF5 take some settings in no
/// other way.
class ScopedVariables {
 public:
  ScopedVariables() = default;
  ~ScopedVariables();
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;

  /// No value unsets the variable.
  void set(const std::string& name, const std::optional<std::string>& value);

 private:
  std::vector<std::pair<std::string, std::optional<std::string>>> previous_;
};

}  // namespace asterism
