#include "cryo/point_group.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"
#include "io/core/text.hpp"

namespace asterism::cryo {
namespace {

constexpr int highest_fold = 360;
constexpr std::size_t largest_order = 4 * std::size_t{highest_fold};

Matrix3 fold(int count, const Vector3& axis) {
  return rotation_about(axis, 360 * radians_per_degree / count);
}

/// The n of a letter followed by n, or 0.
int fold_in(const std::string& name) {
  if (name.size() < 2 || name.find_first_not_of("0123456789", 1) != std::string::npos) return 0;
  const double count = io::to_number(name.substr(1)).value_or(0);
  return count <= highest_fold ? static_cast<int>(count) : 0;
}

std::optional<std::vector<Matrix3>> named_generators(const std::string& name) {
  const Vector3 z{0, 0, 1};
  const Vector3 diagonal{1, 1, 1};
  constexpr double golden = std::numbers::phi;
  if (name == "t") return {{fold(3, z), fold(2, {0, std::numbers::sqrt2, 1})}};
  if (name == "o") return {{fold(4, z), fold(3, diagonal)}};
  if (name == "i1") return {{fold(2, z), fold(5, {0, 1, golden}), fold(3, diagonal)}};
  if (name == "i2" || name == "i")
    return {{fold(2, z), fold(5, {1, 0, golden}), fold(3, diagonal)}};
  if (name == "i3") return {{fold(5, z), fold(5, {-2, 0, 1})}};
  if (name == "i4") return {{fold(5, z), fold(5, {2, 0, 1})}};

  const bool names_axis = name.starts_with('d') && (name.ends_with('x') || name.ends_with('y'));
  const int count = fold_in(names_axis ? name.substr(0, name.size() - 1) : name);
  if (count == 0) return {};
  if (name[0] == 'c') return {{fold(count, z)}};
  if (name[0] != 'd') return {};
  return {{fold(count, z), fold(2, name.ends_with('y') ? Vector3{0, 1, 0} : Vector3{1, 0, 0})}};
}

Matrix3 read_generator(const io::LineReader& lines) {
  const std::string keyword = io::lower_case(lines.words().front());
  std::vector<double> values;
  for (std::size_t i = 1; i < lines.words().size(); ++i) {
    if (const auto value = io::to_number(lines.words()[i])) values.push_back(*value);
  }
  if (keyword == "inversion" && lines.words().size() == 1) return -Matrix3::Identity();
  if (values.size() + 1 == lines.words().size() && values.size() >= 3) {
    const Vector3 axis{values.end()[-3], values.end()[-2], values.end()[-1]};
    const bool has_axis = std::isnormal(axis.squaredNorm());
    if (has_axis && keyword == "mirror_plane" && values.size() == 3) return -fold(2, axis);
    if (has_axis && keyword == "rot_axis" && values.size() == 4 && values[0] >= 1 &&
        values[0] <= highest_fold && values[0] == std::trunc(values[0])) {
      return fold(static_cast<int>(values[0]), axis);
    }
  }
  lines.fail("expected 'rot_axis n x y z', 'mirror_plane x y z' or 'inversion'");
}

std::vector<Matrix3> generators_of(const std::string& name) {
  if (auto named = named_generators(io::lower_case(name))) return *named;
  if (std::error_code ignored; !std::filesystem::is_regular_file(name, ignored)) {
    fail_input(
        "`symmetry` is '{}'; expected Cn, Dn, Dnx or Dny with n up to {}, T, O, I, I1 to I4, or a "
        "file of axes",
        name, highest_fold);
  }
  std::vector<Matrix3> generators;
  for (io::LineReader lines(name); lines.next();) generators.push_back(read_generator(lines));
  if (generators.empty()) fail_input("the symmetry file {} has no axes", name);
  return generators;
}

}  // namespace

// Loose, because files give their axes to four or six digits.
bool same_element(const Matrix3& a, const Matrix3& b) { return a.cwiseProduct(b).sum() > 3 - 1e-5; }

bool is_odd_dihedral(const std::string& name) {
  return io::lower_case(name).starts_with('d') && fold_in(name) % 2 == 1;
}

std::vector<Matrix3> point_group(const std::string& name) {
  const std::vector<Matrix3> generators = generators_of(name);
  std::vector<Matrix3> group = {Matrix3::Identity()};
  for (std::size_t i = 0; i < group.size(); ++i) {
    for (const Matrix3& generator : generators) {
      const Matrix3 product = group[i] * generator;
      const auto is_product = [&](const Matrix3& known) { return same_element(known, product); };
      if (std::none_of(group.begin(), group.end(), is_product)) group.push_back(product);
    }
    if (group.size() > largest_order) {
      fail_input("the axes in {} do not close into a point group of up to {} elements", name,
                 largest_order);
    }
  }
  return group;
}

}  // namespace asterism::cryo
