#include "operations/sart/sweeps/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/maths/golden_order.hpp"
#include "base/maths/random.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::sart {
namespace {

constexpr int sweeps_for_a_tolerance = 100;

// The file counts the stored views, and those that are left out are passed over.
std::vector<int> read_order(const SartOptions& options, const scan::Scan& scan) {
  const bool is_file = options.view_order.empty();
  const std::string name = is_file ? options.order_file.string() : "`view_order`";
  const int views = scan.stored_views();
  const std::vector<int>& kept = scan.view_numbers;
  const std::vector<io::NumberLine> lines =
      pipeline::read_number_lines(is_file ? Input(name) : Array(options.view_order), 1);
  std::vector<int> order;
  for (const auto& [line, values] : lines) {
    // Lines of two may be a table with an index, or numbers with decimal commas.
    if (lines.size() > 1 && values.size() == 2 && lines[0].values.size() == 2) {
      fail_input("{}, line {}: found two columns; expected a list of views", name, line);
    }
    for (const double view : values) {
      if (view < 0 || view >= views || view != std::floor(view)) {
        fail_input("{}, line {}: found view {}; expected a whole number from 0 to {}", name, line,
                   view, views - 1);
      }
      const auto place = std::ranges::lower_bound(kept, static_cast<int>(view));
      if (place != kept.end() && *place == view)
        order.push_back(static_cast<int>(place - kept.begin()));
    }
  }
  if (order.empty()) fail_input("{} lists none of the views that are used", name);
  return order;
}

std::vector<int> make_order(const SartOptions& options, const scan::Scan& scan) {
  if (options.order == ViewOrder::from_file) return read_order(options, scan);
  std::vector<int> order(scan.angles.size());
  std::iota(order.begin(), order.end(), 0);
  if (options.order == ViewOrder::golden) return golden_order(order.size());
  if (options.order == ViewOrder::random) {
    Random random(options.seed.value_or(0), 0);
    for (std::size_t i = order.size(); i > 1; --i)
      std::swap(order[i - 1], order[random.next() % i]);
  }
  return order;
}

}  // namespace

Schedule::Schedule(const SartOptions& options, const scan::Scan& scan, std::int64_t position)
    : order(make_order(options, scan)),
      first(position % std::ssize(order)),
      iterations(options.iterations.value_or(
          std::int64_t{scan.views()} *
          options.sweeps.value_or(options.tolerance ? sweeps_for_a_tolerance : 1))) {}

}  // namespace asterism::sart
