#pragma once

#include <array>
#include <cstddef>

namespace asterism::cryo {

/// A polynomial in u and v of total degree up to four.
class Polynomial {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): lets formulas be written as on paper
  Polynomial(double constant = 0) { terms_[0][0] = constant; }

  static Polynomial linear(double of_u, double of_v) {
    Polynomial result;
    result.terms_[1][0] = of_u;
    result.terms_[0][1] = of_v;
    return result;
  }

  /// Writes the degree + 1 coefficients of that degree, from the highest power of u down.
  void write_degree(std::size_t degree, float* out) const {
    for (std::size_t j = 0; j <= degree; ++j) out[j] = static_cast<float>(terms_[degree - j][j]);
  }

  friend Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) a.terms_[i][j] += b.terms_[i][j];
    }
    return a;
  }

  friend Polynomial operator*(double factor, Polynomial a) {
    for (auto& row : a.terms_) {
      for (double& term : row) term *= factor;
    }
    return a;
  }

  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + -1 * b; }

  friend Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; i + j < size; ++j) {
        for (std::size_t k = 0; i + j + k < size; ++k) {
          for (std::size_t l = 0; i + j + k + l < size; ++l) {
            product.terms_[i + k][j + l] += a.terms_[i][j] * b.terms_[k][l];
          }
        }
      }
    }
    return product;
  }

 private:
  static constexpr std::size_t size = 5;
  std::array<std::array<double, size>, size> terms_{};
};

}  // namespace asterism::cryo
