#pragma once

#include <complex>
#include <vector>

namespace reference {

using Complex = std::complex<double>;
using Values = std::vector<Complex>;

struct Range {
  int first;
  int last;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(last - first) + 1; }
};

inline Range centred_range(int size) { return {-size / 2, size - size / 2 - 1}; }

/// out(k) = sum over j of in(j) exp(2 pi i j . k / period), summed directly, for a square or cube
/// with x fastest. A negative period gives the forward transform.
Values dft(Values in, int dimensions, Range from, Range to, int period);

}  // namespace reference
