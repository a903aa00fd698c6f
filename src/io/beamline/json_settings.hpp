#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace asterism::io {

/// A JSON object of settings, from which a reader takes those that it knows. A key that is absent
/// is like one that is null, and a value of another type is refused.
class JsonSettings {
 public:
  /// `name` leads the messages.
  JsonSettings(std::string name, nlohmann::json values)
      : name_(std::move(name)), values_(std::move(values)) {}

  nlohmann::json take(const std::string& key);
  std::optional<bool> flag(const std::string& key);
  std::optional<double> number(const std::string& key);
  std::optional<int> count(const std::string& key);
  std::optional<std::string> text(const std::string& key);
  /// From a list, or from a text with commas.
  std::vector<std::string> names(const std::string& key);
  JsonSettings object(const std::string& key);

  /// If both keys have a value, the new one's holds.
  void rename(const std::string& old_key, const std::string& key);
  void drop(const std::vector<std::string>& keys);

  [[noreturn]] void refuse(std::string_view key, const nlohmann::json& value,
                           std::string_view expected) const;
  /// Refuses the keys that have not been taken, unless they are null.
  void refuse_rest() const;

 private:
  std::string name_;
  nlohmann::json values_;
};

/// Python's NaN and Infinity are read as null.
JsonSettings read_json_settings(const std::filesystem::path& file);

}  // namespace asterism::io
