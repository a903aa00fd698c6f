#include "cryo/particles/image_screen.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "base/log.hpp"
#include "base/maths/quantile.hpp"
#include "codelets/fourier/spectra/levels.hpp"
#include "cryo/particles/stacks.hpp"

namespace asterism::cryo {
namespace {

using FindingKind = ImageScreen::Finding::Kind;

constexpr std::size_t sampled_images = 33;
// An image with this many times the usual deviation adds the noise of a hundred others.
constexpr float outlier_ratio = 10;
// Raw counts and normalised images differ by less.
constexpr float widest_ratio = 1000;

std::span<const float> pixels_of(const Dataset& data, const io::ParticleImage& image) {
  const Stack& stack = data.stacks[image.stack];
  thread_local std::vector<float> pixels;
  pixels.resize(static_cast<std::size_t>(stack.box()) * static_cast<std::size_t>(stack.box()));
  StackReader().read(stack, image, pixels);
  return pixels;
}

float deviation_of(const Dataset& data, const io::ParticleImage& image) {
  const Stack& stack = data.stacks[image.stack];
  if (!stack.levels.empty()) return stack.levels[index_of(image)].deviation;
  return fourier::measure_levels(pixels_of(data, image).data(), stack.box()).deviation;
}

/// The lower median of those that are finite and above 0, or 0.
float typical_of(std::vector<float>& deviations) {
  std::erase_if(deviations, [](float value) { return !std::isfinite(value) || value == 0; });
  return quantile(deviations, 0.5);
}

std::string describe_fault(std::span<const float> pixels, int box, float deviation, float typical) {
  const auto pixel = [&](std::size_t i) {
    const auto width = static_cast<std::size_t>(box);
    return fmt::format("{} at x = {}, y = {}", pixels[i], i % width, i / width);
  };
  if (const auto bad = io::find_non_finite(pixels))
    return fmt::format("holds {}; expected finite pixels", pixel(*bad));
  if (deviation == 0) return fmt::format("is blank, with every pixel at {}", pixels[0]);
  std::string finding = fmt::format(
      "has a standard deviation of {:.3g}, where the others have about {:.3g}", deviation, typical);
  if (deviation < typical) return finding;
  const auto wildest = std::ranges::max_element(pixels, {}, [](float v) { return std::abs(v); });
  return fmt::format("{}; it holds {}", finding,
                     pixel(static_cast<std::size_t>(wildest - pixels.begin())));
}

/// Such as "3, 7 to 9, 12".
std::string list_rows(const std::vector<std::uint32_t>& rows) {
  std::vector<std::string> parts;
  for (auto first = rows.begin(); first != rows.end();) {
    auto last = first;
    while (last + 1 != rows.end() && last[1] == last[0] + 1) ++last;
    if (last - first < 2) last = first;
    parts.push_back(last == first ? fmt::to_string(*first)
                                  : fmt::format("{} to {}", *first, *last));
    first = last + 1;
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

void ImageScreen::sample(const runtime::Engine& engine, const Dataset& data) {
  if (sample_.size() >= sampled_images) return;
  const std::vector<std::size_t> chosen = spread(data.set.images.size(), sampled_images);
  std::vector<float> deviations(chosen.size());
  engine.parallel_for(chosen.size(), [&](std::size_t i) {
    deviations[i] = deviation_of(data, data.set.images[chosen[i]]);
  });
  sample_.insert(sample_.end(), deviations.begin(), deviations.end());
  typical_ = typical_of(sample_);
}

void ImageScreen::check(const runtime::Engine& engine, const Dataset& batch) const {
  ImageScreen trial(false);
  trial.sample_ = sample_;
  trial.typical_ = typical_;
  trial.sample(engine, batch);
  engine.parallel_for(batch.set.images.size(), [&](std::size_t i) {
    const io::ParticleImage& particle = batch.set.images[i];
    trial.admits(batch, particle, deviation_of(batch, particle));
  });
}

// Joined collections may each have a scale of their own.
bool ImageScreen::fits_own_stack(const Dataset& data, const io::ParticleImage& particle,
                                 float deviation) {
  constexpr std::size_t fewest_images = 5;
  const Stack& stack = data.stacks[particle.stack];
  const auto count = static_cast<std::size_t>(stack.layout.count);
  if (data.stacks.size() == 1 || count < fewest_images) return false;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = typical_of_stack_.try_emplace(particle.stack);
  if (is_new) {
    std::vector<float> deviations;
    for (io::ParticleImage other = particle;
         const std::size_t index : spread(count, 2 * fewest_images - 1)) {
      other.image = static_cast<std::uint32_t>(index + 1);
      deviations.push_back(deviation_of(data, other));
    }
    entry->second = typical_of(deviations);
    if (entry->second > outlier_ratio * typical_ && entry->second <= widest_ratio * typical_)
      findings_.push_back(
          {data.set.particle_of(particle).row, FindingKind::strong_stack, 0, particle.stack});
  }
  return deviation <= outlier_ratio * entry->second;
}

bool ImageScreen::admits(const Dataset& data, const io::ParticleImage& particle, float deviation,
                         bool is_repeat) {
  if (std::isfinite(deviation) && deviation > 0) {
    const float ratio = typical_ > 0 ? deviation / typical_ : 1;
    if (ratio >= 1 / widest_ratio && ratio <= outlier_ratio) return true;
    if (ratio > 1 && ratio <= widest_ratio && fits_own_stack(data, particle, deviation))
      return true;
  }
  if (is_repeat && skips_) return false;
  const Stack& stack = data.stacks[particle.stack];
  const std::span<const float> pixels = pixels_of(data, particle);
  if (!skips_) {
    const std::string fault = describe_fault(pixels, stack.box(), deviation, typical_);
    if (stack.memory) fail_input("the image of {} {}", data.place_of(particle), fault);
    fail_input("{}: image {} of {} {}; `skip_bad_images` leaves such images out",
               data.place_of(particle), index_of(particle) + 1, stack.path.string(), fault);
  }
  FindingKind kind = deviation == 0 ? FindingKind::blank : FindingKind::outlier;
  if (io::find_non_finite(pixels)) kind = FindingKind::not_finite;
  const std::lock_guard lock(mutex_);
  findings_.push_back({rows_before + data.set.particle_of(particle).row, kind,
                       data.set.particle_of(particle).half, particle.stack});
  return false;
}

std::vector<std::uint32_t> report_findings(const RunOptions& run, const Dataset& data,
                                           std::vector<ImageScreen::Finding> findings) {
  std::ranges::sort(findings, {}, &ImageScreen::Finding::row);
  std::vector<std::uint32_t> skipped;
  std::map<FindingKind, std::vector<std::uint32_t>> rows;
  for (const ImageScreen::Finding& finding : findings) {
    if (finding.kind != FindingKind::strong_stack) skipped.push_back(finding.row);
    rows[finding.kind].push_back(finding.row);
  }
  // A particle of a tilt series may have lost several images.
  const auto drop_repeats = [](std::vector<std::uint32_t>& list) {
    list.erase(std::unique(list.begin(), list.end()), list.end());
  };
  drop_repeats(skipped);
  for (const auto& [kind, words] : {std::pair(FindingKind::not_finite, "not finite"),
                                    {FindingKind::blank, "blank"},
                                    {FindingKind::outlier, "far from the rest in deviation"}}) {
    if (const std::size_t count = rows[kind].size(); count > 0) {
      drop_repeats(rows[kind]);
      log(run, LogLevel::warning, "left out {0} image{1} that {2} {3}: row{1} {4}", count,
          count == 1 ? "" : "s", count == 1 ? "is" : "are", words, list_rows(rows[kind]));
    }
  }
  const auto strong =
      std::ranges::find(findings, FindingKind::strong_stack, &ImageScreen::Finding::kind);
  if (strong != findings.end()) {
    log(run, LogLevel::warning,
        "the images of {} have more than {} times the deviation of most others, and outweigh them; "
        "normalise all stacks alike",
        data.stacks.at(strong->stack).path.string(), outlier_ratio);
  }
  return skipped;
}

}  // namespace asterism::cryo
