#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

namespace asterism {

/// A guard that sets environment variables while it lives. StarPU and HDF5 take some settings in no
/// other way.
class ScopedVariables {
 public:
  ScopedVariables() = default;
  ~ScopedVariables() {
    for (const auto& [name, value] : originals_) assign(name, value);
  }
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;

  /// No value unsets the variable.
  void set(const std::string& name, const std::optional<std::string>& value) {
    const char* old = std::getenv(name.c_str());
    originals_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    assign(name, value);
  }

 private:
  static void assign(const std::string& name, const std::optional<std::string>& value) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }

  std::map<std::string, std::optional<std::string>> originals_;
};

}  // namespace asterism
