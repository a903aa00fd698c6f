#pragma once

#include "fourier/dataset.hpp"
#include "fourier/division.hpp"
#include "fourier/fourier_volume.hpp"
#include "fourier/outputs.hpp"
#include "fourier/plan.hpp"
#include "fourier/superpositions.hpp"

namespace asterism::fourier {

/// All of a reconstruction but the insertion, whether the images are there or are yet to arrive.
class Reconstruction {
 public:
  /// Checks the job. `particles` is how many to plan for.
  Reconstruction(runtime::Run& run, const FourierOptions& options, const Dataset& data,
                 std::size_t particles);

  /// Plans for the machine, and starts the job.
  void start();

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const Plan& plan() const { return started_->plan; }
  [[nodiscard]] const FourierVolume& volume() const { return started_->volume; }

  /// One, or one for each half.
  [[nodiscard]] std::size_t parts() const;
  [[nodiscard]] std::vector<Sums> empty_sums() const;

  /// Into the first rank's; see TreeSum.
  void sum_over_ranks(const std::vector<Sums>& sums, int players) const;

  /// Ends the job and the run, with the first rank's sums.
  FourierResult finish(std::vector<Sums> sums, std::size_t particles);

 private:
  struct Started {
    Started(runtime::Run& run, const Demand& demand);

    Plan plan;
    runtime::Job job;
    FourierVolume volume;
  };

  [[nodiscard]] std::vector<io::Map> make_maps(std::vector<Sums> sums) const;
  void write(const std::vector<io::Map>& maps, FourierResult& result) const;

  runtime::Run& run_;
  const FourierOptions& options_;
  Outputs outputs_;
  Geometry geometry_;
  Sampling sampling_;
  Superpositions superpositions_;
  Division division_;
  Demand demand_;
  std::unique_ptr<Started> started_;
};

}  // namespace asterism::fourier
