#include "codelets/fourier/insertion/blob.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

namespace asterism::fourier {
namespace {

constexpr auto root_terms = static_cast<std::size_t>(BlobPolynomial::root_terms);
using Root = std::array<double, root_terms>;

// I_order(2 sqrt(z)) / z^(order / 2), which continues into J_order for negative z.
double bessel_series(double order, double z) {
  if (z < -1) return std::cyl_bessel_j(order, 2 * std::sqrt(-z)) / std::pow(-z, order / 2);
  double term = 1 / std::tgamma(order + 1);
  double sum = term;
  for (int k = 1; std::abs(term) > 1e-17 * std::abs(sum); ++k) {
    term *= z / (k * (k + order));
    sum += term;
  }
  return sum;
}

double at_t(const Blob& blob, double t) {
  const double z = blob.alpha * blob.alpha / 4;
  return std::pow(t, blob.order) * bessel_series(blob.order, z * t) / bessel_series(blob.order, z);
}

// The blob's power series in t, lowest power first. No term is negative, so nothing cancels.
std::vector<double> power_series(const Blob& blob) {
  const double z = blob.alpha * blob.alpha / 4;
  std::vector<double> series(static_cast<std::size_t>(blob.order), 0.0);
  double term = 1 / (std::tgamma(blob.order + 1) * bessel_series(blob.order, z));
  double sum = 0;
  for (int k = 1; sum < 1 - 1e-7; ++k) {
    series.push_back(term);
    sum += term;
    term *= z / (k * (k + blob.order));
  }
  return series;
}

Root solve(std::array<std::array<long double, root_terms + 1>, root_terms> system) {
  for (std::size_t pivot = 0; pivot < root_terms; ++pivot) {
    for (std::size_t row = 0; row < root_terms; ++row) {
      if (row == pivot) continue;
      const long double factor = system[row][pivot] / system[pivot][pivot];
      for (std::size_t i = 0; i <= root_terms; ++i) system[row][i] -= factor * system[pivot][i];
    }
  }
  Root solution{};
  for (std::size_t i = 0; i < root_terms; ++i) {
    solution[i] = static_cast<double>(system[i][root_terms] / system[i][i]);
  }
  return solution;
}

// A least-squares fit to the blob's square root, if it is good enough. The tail has to be right in
// proportion, because with few images some voxels get nothing else.
std::optional<Root> fit_root(const Blob& blob) {
  constexpr int steps = 256;
  constexpr double tail = 1e-3;
  std::array<std::array<long double, root_terms + 1>, root_terms> system{};
  for (int step = 0; step <= steps; ++step) {
    const double t = static_cast<double>(step) / steps;
    const double value = at_t(blob, t);
    const double weight = (value + 1e-9) / std::pow(value + tail, 1.4);
    std::array<long double, root_terms + 1> row{1};
    for (std::size_t i = 1; i < root_terms; ++i) row[i] = row[i - 1] * t;
    row[root_terms] = std::sqrt(value);
    for (std::size_t i = 0; i < root_terms; ++i) {
      for (std::size_t j = 0; j <= root_terms; ++j) system[i][j] += weight * row[i] * row[j];
    }
  }
  const Root root = solve(system);
  // The CPU divides by the leading coefficient.
  if (std::abs(root.back()) < 1e-9) return std::nullopt;
  for (int step = 0; step <= steps; ++step) {
    const double t = static_cast<double>(step) / steps;
    double fitted = 0;
    for (std::size_t i = root_terms; i-- > 0;) fitted = fitted * t + root[i];
    const double value = at_t(blob, t);
    if (!(std::abs(fitted * fitted - value) <= 3e-7 + 2e-5 * std::sqrt(value))) return std::nullopt;
  }
  return root;
}

}  // namespace

double Blob::at_distance(double distance) const {
  const double t = 1 - distance * distance / (radius * radius);
  return t >= 0 ? at_t(*this, t) : 0;
}

double Blob::transform(double frequency) const {
  using std::numbers::pi;
  const double z = alpha * alpha / 4;
  const double angle = pi * radius * frequency;
  return std::pow(pi, 1.5) * std::pow(radius, 3) * bessel_series(order + 1.5, z - angle * angle) /
         bessel_series(order, z);
}

BlobPolynomial Blob::polynomial() const {
  const std::optional<Root> root = fit_root(*this);
  const std::vector<double> series =
      root ? std::vector<double>(root->begin(), root->end()) : power_series(*this);
  BlobPolynomial polynomial{
      static_cast<float>(radius), root.has_value(), static_cast<int>(series.size()), {}};
  std::transform(series.rbegin(), series.rend(), polynomial.coefficients,
                 [](double coefficient) { return static_cast<float>(coefficient); });
  return polynomial;
}

// Not from the exact blob: the models choose a variant by timings, and with few images the
// polynomial's error in the tail would make their choice show in the map.
std::vector<float> Blob::table() const {
  const BlobPolynomial blob = polynomial();
  std::vector<float> values(table_steps + 2);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = blob(static_cast<float>(i) / table_steps);
  return values;
}

}  // namespace asterism::fourier
