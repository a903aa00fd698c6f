#pragma once

#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/plan.hpp"
#include "runtime/run/run.hpp"

namespace asterism::fourier {

/// The two ways to fill sums that do not fit the GPUs, and the models' choice between them.
///
/// In passes, the GPUs hold one group of slabs after another, and the images are read and
/// transformed again for each. That repays the slabs' moves if many images come at once. In a
/// split, the central slabs stay on the GPUs and the others on the host, where the cores fill them.
class Overflow {
 public:
  /// A group of the slabs of one set of sums.
  struct Pass {
    std::size_t part;
    Span slabs;
  };

  Overflow(runtime::Run& run, const Problem& problem, const Plan& plan,
           const FourierVolume& volume);

  /// For this many images that come at once.
  bool prefers_split(const Inserter& inserter, const ImageGrid& grid, std::size_t images);

  /// Each call begins with the pass that ended the last, whose slabs are still on the GPUs.
  const std::vector<Pass>& next_passes();
  [[nodiscard]] std::size_t passes_per_image() const { return passes_.size() / problem_.parts(); }

  /// In a split, the slabs of each set of sums: those below the centre, the central ones, and those
  /// above.
  [[nodiscard]] std::array<Span, 3> split() const;

  /// Gives the run the predictions for all images so far, with the way that most of them took.
  void record() const;

 private:
  [[nodiscard]] double bytes_of(Span slabs) const;

  runtime::Run& run_;
  const Problem& problem_;
  const FourierVolume& volume_;
  int batch_size_;
  std::vector<Pass> passes_;
  Span central_;
  double started_ = run_.seconds();
  double seconds_in_passes_ = 0;
  double seconds_split_ = 0;
  /// The images that were split, less those that went through passes.
  double lead_of_split_ = 0;
};

}  // namespace asterism::fourier
