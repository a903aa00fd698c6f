#include "runtime/models/cache_folder.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cstdint>
#include <fstream>
#include <sstream>

#include "base/fail.hpp"
#include "base/files/output_file.hpp"

namespace asterism::runtime {
namespace {

constexpr int model_format = 1;

std::uint32_t fnv1a(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash;
}

std::string seal(std::string_view text) {
  return fmt::format("# asterism model format {} checksum {:08x}\n", model_format, fnv1a(text));
}

}  // namespace

std::optional<std::string> CacheFolder::read(const std::filesystem::path& name) const {
  if (root_.empty()) return std::nullopt;
  std::ostringstream whole;
  if (!(whole << std::ifstream(root_ / name, std::ios::binary).rdbuf())) return std::nullopt;
  const std::string sealed = whole.str();
  const std::size_t seal_length = seal("").size();
  if (sealed.size() < seal_length) return std::nullopt;
  std::string text = sealed.substr(0, sealed.size() - seal_length);
  if (!sealed.ends_with(seal(text))) return std::nullopt;
  return text;
}

bool CacheFolder::write(const std::filesystem::path& name, std::string_view text) const {
  if (root_.empty()) return false;
  try {
    std::filesystem::create_directories((root_ / name).parent_path());
    OutputFile file(root_ / name);
    file.write(std::string(text) + seal(text));
    file.commit();
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void CacheFolder::require_writable() const {
  if (root_.empty()) fail_input("there is no folder for the models; set STARPU_PERF_MODEL_DIR");
  std::error_code reported_below;
  std::filesystem::create_directories(root_, reported_below);
  const OutputFile trial(root_ / "models");
}

std::string hardware_key(std::string_view description) {
  std::string key;
  for (const char c : description) {
    const auto letter = static_cast<unsigned char>(c);
    if (std::isalnum(letter) != 0) {
      key += static_cast<char>(std::tolower(letter));
    } else if (!key.empty() && key.back() != '-') {
      key += '-';
    }
  }
  key.erase(key.find_last_not_of('-') + 1);
  constexpr std::size_t longest = 60;
  return key.size() <= longest ? key : fmt::format("{:.51}-{:08x}", key, fnv1a(key));
}

}  // namespace asterism::runtime
