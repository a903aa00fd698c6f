#pragma once

#include <map>
#include <mutex>

#include "cryo/particles/dataset.hpp"

namespace asterism::cryo {

/// The check for images that would spoil a map: those that are not finite, are blank, or whose
/// deviation is far from that of a sample. The sample is taken beforehand, so batches and ranks do
/// not matter.
class ImageScreen {
 public:
  /// What a run has seen. Ranks and checkpoints pass these on as bytes.
  struct Finding {
    enum class Kind : std::uint32_t { not_finite, blank, outlier, strong_stack };

    std::uint32_t row;
    Kind kind;
    std::uint32_t half;
    /// Of a strong stack.
    std::uint32_t stack;
  };

  explicit ImageScreen(bool skips) : skips_(skips) {}

  /// Adds images from all over the particles to the sample, until that is full.
  void sample(const runtime::Engine& engine, const Dataset& data);

  /// From any thread. A bad image is refused or, if those are skipped, noted; then this is false.
  /// A repeat is not noted again.
  bool admits(const Dataset& data, const io::ParticleImage& particle, float deviation,
              bool is_repeat = false);

  /// Refuses a batch with a bad image and changes nothing, so that a stream can go on without it.
  void check(const runtime::Engine& engine, const Dataset& batch) const;

  /// Not while admits() may be called.
  [[nodiscard]] std::vector<Finding>& findings() { return findings_; }

  /// In a stream: those of the earlier batches.
  std::uint32_t rows_before = 0;

 private:
  [[nodiscard]] bool fits_own_stack(const Dataset& data, const io::ParticleImage& particle,
                                    float deviation);

  bool skips_;
  std::vector<float> sample_;
  float typical_ = 0;

  std::mutex mutex_;
  std::map<std::uint32_t, float> typical_of_stack_;
  std::vector<Finding> findings_;
};

/// Warns of what was found, and returns the rows that were left out, in order.
std::vector<std::uint32_t> report_findings(const RunOptions& run, const Dataset& data,
                                           std::vector<ImageScreen::Finding> findings);

}  // namespace asterism::cryo
