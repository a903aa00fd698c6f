#include <algorithm>
#include <array>

#include "codelets/project/spectrum.hpp"
#include "runtime/tasks/staged_loops.hpp"

namespace asterism::project {

void transform_map(const MapTransform& transform, const runtime::Team& team) {
  // Neighbouring lines share their cache lines, so they are read and written together.
  constexpr int group = 16;
  using fft::LineFft;
  const MapTransform t = transform;
  const int length = t.spectrum.padded_box();
  const std::size_t pitch = LineFft::pitch(length);
  const LineFft fft(t.is_adjoint ? LineFft::Kind::inverse : LineFft::Kind::forward, length, group);
  fft::AlignedVector<Complex> in(group * pitch);
  fft::AlignedVector<Complex> out(group * pitch);

  runtime::StagedLoops passes(team);
  for (int pass = 0; pass < 3; ++pass) {
    const int axis = t.axis_of(pass);
    passes.share(divide_up(t.count_lines(axis), group), [&](int item) {
      const auto count =
          static_cast<std::size_t>(std::min(group, t.count_lines(axis) - item * group));
      std::array<SpectrumLine, group> lines{};
      for (std::size_t n = 0; n < count; ++n)
        lines[n] = t.line(axis, item * group + static_cast<int>(n));
      for (int i = 0; i < length; ++i) {
        for (std::size_t n = 0; n < count; ++n) (in.data() + i)[n * pitch] = t.load(lines[n], i);
      }
      fft(in.data(), out.data());
      for (int i = 0; i < length; ++i) {
        for (std::size_t n = 0; n < count; ++n) t.store(lines[n], i, (out.data() + i)[n * pitch]);
      }
    });
  }
}

}  // namespace asterism::project
