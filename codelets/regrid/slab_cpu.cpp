#include "codelets/regrid/slab.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::regrid {

void average(const Averaging& averaging, const runtime::Team& team) {
  constexpr std::size_t step = 1 << 16;
  team.share(divide_up(averaging.count, step), [a = averaging](std::size_t item) {
    for (std::size_t i = item * step; i < lesser((item + 1) * step, a.count); ++i) a.average(i);
  });
}

}  // namespace asterism::regrid
