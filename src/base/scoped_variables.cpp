#include "base/scoped_variables.hpp"

#include <cstdlib>

namespace asterism {
namespace {

void assign(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

}  // namespace

void ScopedVariables::set(const std::string& name, const std::optional<std::string>& value) {
  const char* old = std::getenv(name.c_str());
  previous_.emplace_back(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
  assign(name, value);
}

ScopedVariables::~ScopedVariables() {
  for (auto entry = previous_.rbegin(); entry != previous_.rend(); ++entry) {
    assign(entry->first, entry->second);
  }
}

}  // namespace asterism
