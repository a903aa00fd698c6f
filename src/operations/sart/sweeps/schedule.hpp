#pragma once

#include <cstdint>
#include <vector>

#include "asterism/sart.hpp"
#include "scan/scan.hpp"

namespace asterism::sart {

/// The order of the views, of which each iteration takes one.
struct Schedule {
  /// `position` is where an earlier run left off in the order.
  Schedule(const SartOptions& options, const scan::Scan& scan, std::int64_t position);

  /// The place in the order after that many iterations.
  [[nodiscard]] int position_after(std::int64_t count) const {
    return static_cast<int>((first + count) % std::ssize(order));
  }

  /// It repeats, and a file's may have any length.
  std::vector<int> order;
  std::int64_t first;
  std::int64_t iterations;
};

}  // namespace asterism::sart
