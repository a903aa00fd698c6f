#include "io/beamline/json_settings.hpp"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "base/fail.hpp"
#include "io/core/input_file.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

using nlohmann::json;

bool is_unset(const json& value) {
  return value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

std::string without_pythons_numbers(std::string_view text) {
  std::string plain;
  for (bool is_quoted = false; !text.empty();) {
    std::size_t length = is_quoted && text[0] == '\\' ? 2 : 1;
    std::string_view copied = text.substr(0, length);
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (is_quoted || !text.starts_with(word)) continue;
      length = word.size();
      copied = "null";
    }
    is_quoted = is_quoted != (text[0] == '"');
    plain += copied;
    text.remove_prefix(std::min(length, text.size()));
  }
  return plain;
}

}  // namespace

json JsonSettings::take(const std::string& key) {
  json value = values_.value(key, json());
  values_.erase(key);
  return value;
}

std::optional<bool> JsonSettings::flag(const std::string& key) {
  const json value = take(key);
  if (value.is_null()) return std::nullopt;
  if (!value.is_boolean() && value != 0 && value != 1) refuse(key, value, "true or false");
  return value == true || value == 1;
}

// Settings that were typed into a window may have been saved as texts.
std::optional<double> JsonSettings::number(const std::string& key) {
  const json value = take(key);
  if (is_unset(value)) return std::nullopt;
  if (value.is_number()) return value.get<double>();
  const auto typed = value.is_string() ? to_number(value.get<std::string>()) : std::nullopt;
  if (!typed) refuse(key, value, "a number");
  return typed;
}

std::optional<int> JsonSettings::count(const std::string& key) {
  const std::optional<double> value = number(key);
  if (!value) return std::nullopt;
  if (*value < 0 || *value > INT_MAX || *value != std::floor(*value))
    refuse(key, *value, "a whole number");
  return static_cast<int>(*value);
}

std::optional<std::string> JsonSettings::text(const std::string& key) {
  const json value = take(key);
  if (is_unset(value)) return std::nullopt;
  if (!value.is_string()) refuse(key, value, "a text");
  return value.get<std::string>();
}

std::vector<std::string> JsonSettings::names(const std::string& key) {
  const json value = take(key);
  std::vector<std::string> names;
  if (value.is_string()) {
    for (const std::string_view name : split_at(value.get_ref<const std::string&>(), ","))
      names.emplace_back(trimmed(name));
  } else if (value.is_array() &&
             std::all_of(value.begin(), value.end(), std::mem_fn(&json::is_string))) {
    names = value.get<std::vector<std::string>>();
  } else if (!value.is_null()) {
    refuse(key, value, "the names of files");
  }
  std::erase(names, "");
  return names;
}

JsonSettings JsonSettings::object(const std::string& key) {
  const json value = take(key);
  if (!value.is_null() && !value.is_object()) refuse(key, value, "an object");
  return {fmt::format("{} in {}", key, name_), value.is_null() ? json::object() : value};
}

void JsonSettings::rename(const std::string& old_key, const std::string& key) {
  const json value = take(old_key);
  if (values_.value(key, json()).is_null()) values_[key] = value;
}

void JsonSettings::drop(const std::vector<std::string>& keys) {
  for (const std::string& key : keys) values_.erase(key);
}

void JsonSettings::refuse(std::string_view key, const json& value,
                          std::string_view expected) const {
  fail_input("{}: {} is {:.60}, which is not supported; expected {}", name_, key,
             value.dump(-1, ' ', true, json::error_handler_t::replace), expected);
}

void JsonSettings::refuse_rest() const {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> keys;
  for (const auto& [key, value] : values_.items()) {
    if (!value.is_null() && keys.size() < most_named) keys.push_back(as_utf8(key.substr(0, 40)));
  }
  if (!keys.empty()) {
    fail_input("{} has {}, which may change the result and {} not supported", name_,
               fmt::join(keys, ", "), keys.size() == 1 ? "is" : "are");
  }
}

JsonSettings read_json_settings(const std::filesystem::path& file) try {
  constexpr std::uint64_t most_bytes = 1 << 20;
  const InputFile input(file);
  if (input.size() > most_bytes)
    fail_input("{} has {} bytes; settings have at most 1 MiB", file.string(), input.size());
  std::string text(input.size(), '\0');
  input.read_at(0, std::as_writable_bytes(std::span(text)));
  // Printing and copying JSON recurse.
  const auto is_shallow = [&](int depth, json::parse_event_t, json&) {
    constexpr int deepest = 16;
    if (depth > deepest) fail_input("{} has more than {} nested brackets", file.string(), deepest);
    return true;
  };
  json values = json::parse(without_pythons_numbers(text), is_shallow);
  if (!values.is_object()) fail_input("{} holds no JSON object", file.string());
  return {file.string(), std::move(values)};
} catch (const json::exception& error) {
  fail_input("cannot read {} as JSON: {:.200}", file.string(), as_utf8(error.what()));
}

}  // namespace asterism::io
