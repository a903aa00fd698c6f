#pragma once

#include <string>
#include <vector>

#include "base/maths/rotation.hpp"

namespace asterism::cryo {

/// Every element: the identity, the generators, and the rest. `name` is Cn, Dn, Dnx, Dny, T, O, I
/// or I1 to I4 in any case, or a file of Xmipp's lines "rot_axis n x y z", "mirror_plane x y z" and
/// "inversion". Dn is Dnx, with a two-fold axis on x.
std::vector<Matrix3> point_group(const std::string& name);

/// Whether the name is that of a Dn whose Dnx and Dny differ.
bool is_odd_dihedral(const std::string& name);

bool same_element(const Matrix3& a, const Matrix3& b);

}  // namespace asterism::cryo
