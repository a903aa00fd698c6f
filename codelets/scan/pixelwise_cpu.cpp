// The steps in which each pixel of the result is a function of its own.

#include "codelets/scan/finish.hpp"
#include "codelets/scan/resample.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::scan {
namespace {

template <class Method>
void fill(const LineIntegrals& lines, const Method& method, const runtime::Team& team) {
  team.share(static_cast<std::size_t>(lines.views), [&](std::size_t number) {
    const auto view = static_cast<int>(number);
    // A copy, which the stores cannot change.
    const Method own = method;
    for (int row = 0; row < lines.rows; ++row) {
      float* out = lines.row(view, row);
      for (int x = 0; x < lines.width; ++x) out[x] = own.at(view, row, x);
    }
  });
}

}  // namespace

void resample(const PixelBinning& binning, const runtime::Team& team) {
  fill(binning.to, binning, team);
}

void resample(const Unrolling& unrolling, const runtime::Team& team) {
  fill(unrolling.to, unrolling, team);
}

void finish_slices(const Finishing& finishing, const runtime::Team& team) {
  fill(finishing.lines, finishing, team);
}

}  // namespace asterism::scan
