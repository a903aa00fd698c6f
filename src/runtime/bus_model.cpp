#include "runtime/bus_model.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "runtime/fail.hpp"

namespace asterism::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::array parts = {"affinity", "latency",         "bandwidth",
                              "config",   "platform.v4.xml", "platform.xml"};

// StarPU aborts if the disk fills up under it.
bool has_room(const fs::path& folder) {
  constexpr int files = 16;
  const std::string filling(8192, ' ');
  bool fits = mkdir((folder / "trial").c_str(), 0700) == 0;
  for (int i = 0; fits && i < files; ++i)
    fits = (std::ofstream(folder / "trial" / std::to_string(i)) << filling << std::flush).good();
  fs::remove_all(fits ? folder / "trial" : folder);
  return fits;
}

}  // namespace

BusModel::BusModel(const CacheFolder& cache, std::string host)
    : cache_(cache), host_(std::move(host)) {
  std::string pattern = fs::temp_directory_path() / "asterism-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    fail_run("cannot create a folder in {}: {}; set TMPDIR", fs::temp_directory_path().string(),
             std::strerror(errno));
  }
  if (!has_room(pattern))
    fail_run("cannot write in {}: there is no room; set TMPDIR",
             fs::temp_directory_path().string());
  folder_ = pattern;
  fs::create_directory(folder_ / "bus");

  const bool whole = std::all_of(parts.begin(), parts.end(), [&](const char* part) {
    const std::optional<std::string> text = cache_.read(name(part));
    return text && (std::ofstream(folder_ / name(part)) << *text << std::flush);
  });
  // Without this file StarPU measures everything again.
  if (!whole) fs::remove(folder_ / name("config"));
}

BusModel::~BusModel() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void BusModel::publish() const {
  for (const char* part : parts) {
    const std::string text = read_whole_file(folder_ / name(part)).value_or("");
    if (text != cache_.read(name(part))) cache_.write(name(part), text);
  }
}

fs::path BusModel::name(const char* part) const { return fmt::format("bus/{}.{}", host_, part); }

}  // namespace asterism::runtime
