#include <algorithm>

#include "codelets/fourier/inversion/invert.hpp"
#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::fourier {

// Sixteen neighbouring lines at a time, so that strided reads and writes use whole cache lines.
template <class Pass>
void invert(const Pass& pass, const runtime::Team& team) {
  constexpr int group = brick_edge;
  const int length = pass.boxes.padded_box;
  const auto pitch = static_cast<std::ptrdiff_t>(fft::LineFft::pitch(length));
  const fft::LineFft fft(fft::LineFft::Kind::inverse, length, group);
  fft::AlignedVector<Complex> in(static_cast<std::size_t>(group * pitch));
  fft::AlignedVector<Complex> out(in.size());

  team.share(static_cast<std::size_t>(pass.outer()), [&](std::size_t item) {
    const auto outer = static_cast<int>(item);
    for (int first = 0; first < pass.inner(); first += group) {
      const int count = std::min(group, pass.inner() - first);
      const int reach = pass.reach(outer, first);
      std::fill(in.begin(), in.end(), Complex{});
      for (int k = lowest_frequency(pass.boxes, reach); k <= reach; ++k) {
        Complex* values = in.data() + wrapped(k, length);
        for (int i = 0; i < count; ++i) values[i * pitch] = pass.load(outer, first + i, k);
      }
      if (reach >= 0) fft(in.data(), out.data());
      const Complex* result = reach >= 0 ? out.data() : in.data();
      for (int voxel = 0; voxel < pass.boxes.box; ++voxel) {
        const Complex* values = result + wrapped(voxel - pass.boxes.box / 2, length);
        for (int i = 0; i < count; ++i) pass.store(outer, first + i, voxel, values[i * pitch]);
      }
    }
  });
}

template void invert(const PassY&, const runtime::Team&);
template void invert(const PassZ&, const runtime::Team&);
template void invert(const PassX&, const runtime::Team&);

}  // namespace asterism::fourier
