#pragma once

#include <optional>
#include <string>

#include "asterism/backproject.hpp"
#include "asterism/fourier.hpp"
#include "asterism/fsc.hpp"
#include "asterism/integrate.hpp"
#include "asterism/postprocess.hpp"
#include "asterism/project.hpp"
#include "asterism/projector.hpp"
#include "asterism/regrid.hpp"
#include "asterism/sart.hpp"
#include "asterism/solve.hpp"
#include "call.hpp"

namespace asterism::python {

/// The values of a call's options, by their members' paths. asterism/_keywords.py has given each
/// the type of its member.
class Members {
 public:
  Members(nb::dict values, Call& call) : values_(std::move(values)), call_(call) {}

  void fill(FourierOptions& options);
  void fill(BackprojectOptions& options);
  void fill(SartOptions& options);
  void fill(SolveOptions& options);
  void fill(ForwardOptions& options);
  void fill(IntegrateOptions& options);
  void fill(RegridOptions& options);
  void fill(FscOptions& options);
  void fill(PostprocessOptions& options);
  void fill(MaskOptions& options);
  void fill(ProjectOptions& options);
  [[nodiscard]] RunOptions run_options();

 private:
  /// It is not valid if the member has no value.
  [[nodiscard]] nb::object find(const std::string& member) const;
  Input input_from(nb::handle value, const std::string& member);
  void fill(const OptionTable& table, const std::string& prefix = {});
  void fill(std::vector<Particle>& particles, std::vector<Optics>& optics_groups);
  void fill(ScanOptions& scan);
  void fill(std::vector<Input>& inputs, const std::string& member);
  void fill(FrameOptions& frames);
  void fill(std::optional<Poni>& calibration);
  void fill(Destination& destination, const std::string& member);

  nb::dict values_;
  Call& call_;
};

RuntimeOptions runtime_options(nb::handle values);

/// From a column of float64 for some members of Particle. All are of one length.
std::vector<Particle> particles_from(nb::handle columns);

/// A dict of these keyword arguments.
template <class... Keywords>
nb::object record(Keywords&&... keywords) {
  return nb::dict().type()(std::forward<Keywords>(keywords)...);
}

/// A dict for each row, from which asterism/_keywords.py makes a keyword.
nb::list describe(const OptionTable& table, const std::string& prefix = {});

}  // namespace asterism::python
