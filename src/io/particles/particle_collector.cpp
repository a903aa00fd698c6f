#include "io/particles/particle_collector.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/numbers_text.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

// A file's numbers are finite, but their products and quotients may not be as floats.
const char* overflowed_in(const ParticleImage& particle) {
  for (const auto& [value, name] : {std::pair{particle.shift_x, "shift"},
                                    {particle.shift_y, "shift"},
                                    {particle.defocus_u, "defocus"},
                                    {particle.defocus_v, "defocus"},
                                    {particle.defocus_angle, "defocus angle"},
                                    {particle.phase_shift, "phase shift"},
                                    {particle.b_factor, "B-factor"},
                                    {particle.ctf_scale, "CTF's scale"},
                                    {particle.weight, "weight"}}) {
    if (!std::isfinite(value)) return name;
  }
  return nullptr;
}

}  // namespace

ParticleCollector::ParticleCollector(std::filesystem::path path, const ParticleRequest& request)
    : request_(request) {
  set_.path = std::move(path);
}

std::optional<ParticleRecord> ParticleCollector::count_row(std::optional<int> half,
                                                           std::optional<int> class_number) {
  if (++set_.rows > UINT32_MAX)
    fail_input("{} has more than {} rows, which is the limit", set_.path.string(), UINT32_MAX);
  ++rows_in_.at(static_cast<std::size_t>(half.value_or(0)));
  if ((request_.subset && half != request_.subset) ||
      (request_.class_number && class_number != request_.class_number) ||
      (request_.rows && !std::ranges::binary_search(*request_.rows, set_.rows)))
    return std::nullopt;
  return ParticleRecord{.row = static_cast<std::uint32_t>(set_.rows),
                        .class_number = request_.each_class ? class_number.value_or(0) : 0,
                        .half = static_cast<std::uint8_t>(half.value_or(0))};
}

std::optional<Finding> ParticleCollector::problem_with(const OpticsGroup& optics) const {
  if (optics.pixel_size < 0 || !std::isfinite(optics.pixel_size)) {
    return Finding(
        fmt::format("the pixel size is {}; expected a positive number", optics.pixel_size));
  }
  const auto& m = optics.magnification;
  if (std::hypot(m[0] - 1, m[3] - 1, std::hypot(m[1], m[2])) > 0.5) {
    return Finding(fmt::format("the magnification matrix is [{}]; expected one near [1, 0, 0, 1]",
                               fmt::join(m, ", ")));
  }
  if (!request_.ctf) return std::nullopt;
  if (optics.kilovolts < 1 || optics.kilovolts > 10000) {
    return Finding(
        fmt::format("the voltage is {}; expected kilovolts, from 1 to 10000", optics.kilovolts),
        Finding::Cause::voltage);
  }
  if (std::abs(optics.cs_millimetres) > 100) {
    return Finding(fmt::format("the spherical aberration is {}; expected millimetres, up to 100",
                               optics.cs_millimetres));
  }
  // Older files of Xmipp negate it, together with the defocus.
  const double least_contrast = set_.source == MetadataFormat::xmipp ? -1 : 0;
  if (optics.amplitude_contrast < least_contrast || optics.amplitude_contrast > 1) {
    return Finding(fmt::format("the amplitude contrast is {}; expected a fraction of 1",
                               optics.amplitude_contrast));
  }
  return std::nullopt;
}

std::optional<Finding> ParticleCollector::add(const std::optional<ParticleRecord>& record,
                                              ParticleImage particle, std::string_view stack,
                                              const OpticsGroup& optics) {
  if (particle.weight == 0) return std::nullopt;
  if (const char* name = overflowed_in(particle))
    return Finding(fmt::format("the {} is too large", name));
  // Neighbouring rows mostly share both.
  const ParticleImage* previous = set_.images.empty() ? nullptr : &set_.images.back();
  if (previous != nullptr && set_.stacks[previous->stack] == stack) {
    particle.stack = previous->stack;
  } else {
    const auto [entry, is_new] = stack_numbers_.try_emplace(std::string(stack), set_.stacks.size());
    if (is_new) set_.stacks.emplace_back(stack);
    particle.stack = entry->second;
  }
  if (previous != nullptr && set_.optics[previous->optics] == optics) {
    particle.optics = previous->optics;
  } else {
    if (auto problem = problem_with(optics)) return problem;
    const auto [entry, is_new] = optics_numbers_.try_emplace(optics, set_.optics.size());
    if (is_new) set_.optics.push_back(optics);
    particle.optics = entry->second;
  }
  if (record) set_.particles.push_back(*record);
  particle.particle = static_cast<std::uint32_t>(set_.particles.size() - 1);
  set_.images.push_back(particle);
  return std::nullopt;
}

// Jobs that make no half maps leave the column at 0 throughout, which is cryoSPARC's first half.
void ParticleCollector::resolve_halves() {
  const std::size_t unset =
      rows_in_[set_.source == MetadataFormat::cryosparc && rows_in_[1] > 0 ? 1 : 0];
  if (unset == set_.rows) {
    if (request_.subset) {
      throw Finding(fmt::format("{} is 0 throughout {}", set_.labels.half, set_.path.string()),
                    Finding::Cause::no_halves);
    }
    for (ParticleRecord& particle : set_.particles) particle.half = 0;
  } else if (rows_in_[0] > 0) {
    throw Finding(fmt::format("{} is 0 in {} of the {} rows of {}; expected 1 or 2",
                              set_.labels.half, rows_in_[0], set_.rows, set_.path.string()),
                  Finding::Cause::some_halves, {set_.labels.half});
  }
}

ParticleSet ParticleCollector::finish() {
  if (set_.rows == 0) fail_input("{} lists no particles", set_.path.string());
  if (request_.rows && request_.rows->back() > set_.rows) {
    fail_input("row {} is selected, but {} has {}", request_.rows->back(), set_.path.string(),
               counted(set_.rows, "row"));
  }
  resolve_halves();
  if (set_.images.empty() && !request_.values.empty()) {
    std::vector<std::string> wanted;
    wanted.reserve(request_.values.size());
    for (const auto& [label, values] : request_.values)
      wanted.push_back(fmt::format("the {} '{}'", label, fmt::join(values, "' or '")));
    fail_input("no row of {} that counts has {}", set_.path.string(), fmt::join(wanted, " and "));
  }
  if (set_.images.empty()) {
    fail_input("none of the {} rows of {} is enabled, selected and of a weight above 0{}",
               set_.rows, set_.path.string(), set_.notes.empty() ? "" : "; " + set_.notes.back());
  }
  return std::move(set_);
}

bool is_among(std::string_view cell, const std::vector<std::string>& values) {
  // Identifiers have more digits than a double.
  const std::optional<double> number = to_number(cell);
  const bool is_exact = number && std::abs(*number) < 0x1p53;
  return std::ranges::any_of(values, [&](const std::string& value) {
    return cell == value || (is_exact && number == to_number(value));
  });
}

Finding unsupported_column(std::string_view label, std::string_view meaning) {
  return Finding(fmt::format("{} gives {}, which is not supported", label, meaning),
                 Finding::Cause::unsupported_column, {std::string(label)});
}

}  // namespace asterism::io
