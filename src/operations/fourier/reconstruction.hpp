#pragma once

#include "cryo/particles/dataset.hpp"
#include "cryo/particles/image_screen.hpp"
#include "operations/fourier/insertion/fourier_volume.hpp"
#include "operations/fourier/inversion/symmetry_passes.hpp"
#include "operations/fourier/inversion/weight_normaliser.hpp"
#include "operations/fourier/outputs.hpp"
#include "operations/fourier/plan.hpp"

namespace asterism::fourier {

/// All of a reconstruction but the insertion, whether the images are there or are yet to arrive.
class Reconstruction {
 public:
  /// Checks the job. The options and the data outlive it. `particles` is how many to plan for.
  Reconstruction(runtime::Run& run, const FourierOptions& options, const Dataset& data,
                 std::size_t particles);

  /// Plans for the machine, and starts the job.
  void start();

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const Plan& plan() const { return started_->plan; }
  [[nodiscard]] const FourierVolume& volume() const { return started_->volume; }

  [[nodiscard]] ImageScreen& screen() { return screen_; }
  [[nodiscard]] const ImageScreen& screen() const { return screen_; }

  /// What a checkpoint must agree on.
  [[nodiscard]] runtime::RunFingerprint settings() const;

  /// One, or one for each half.
  [[nodiscard]] std::size_t parts() const;
  [[nodiscard]] std::vector<Sums> empty_sums() const;

  /// Into the first rank's; see TreeSum. The findings of the screen go there too.
  void sum_over_ranks(const std::vector<Sums>& sums, int active_ranks);

  /// Ends the job and the run, with the first rank's sums and its count of all that were read.
  FourierResult finish(std::vector<Sums> sums, ParticleCounts counts);

 private:
  struct Started {
    Started(runtime::Run& run, const Demand& demand);

    Plan plan;
    runtime::Job job;
    FourierVolume volume;
  };

  /// 0 if it is not known.
  [[nodiscard]] double pixel_size() const {
    return data_.has_pixel_size ? geometry_.pixel_size : 0;
  }
  void describe_input() const;
  [[nodiscard]] std::vector<io::Map> make_maps(std::vector<Sums> sums) const;
  void write(const std::vector<io::Map>& maps, FourierResult& result) const;

  runtime::Run& run_;
  const FourierOptions& options_;
  const Dataset& data_;
  Outputs outputs_;
  MapGeometry geometry_;
  SpectrumSampling sampling_;
  /// The name of the point group, in RELION's axes.
  std::string symmetry_;
  SymmetryPasses symmetry_passes_;
  /// Of the whole map.
  WeightNormaliser normaliser_;
  ImageScreen screen_;
  Demand demand_;
  std::unique_ptr<Started> started_;
};

}  // namespace asterism::fourier
