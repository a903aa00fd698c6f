#pragma once

#include <string>
#include <vector>

#include "fourier/rotation.hpp"

namespace asterism::fourier {

/// Every element, the identity first. `name` is Cn, Dn, T, O, I or I1 to I4 in any case, or a file
/// of Xmipp's lines "rot_axis n x y z", "mirror_plane x y z" and "inversion".
std::vector<Matrix> point_group(const std::string& name);

bool same_element(const Matrix& a, const Matrix& b);

}  // namespace asterism::fourier
