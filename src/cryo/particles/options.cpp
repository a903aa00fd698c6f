// The selection of rows.

#include <algorithm>
#include <cmath>

#include "base/files/checksum.hpp"
#include "base/options.hpp"
#include "cryo/particles/steps.hpp"
#include "io/core/text.hpp"
#include "pipeline/arrays.hpp"

namespace asterism {

OptionTable options_of(RowSelection& o) {
  TableBuilder table;
  table.heading("Selection");
  table.add("rows", "--rows", &o.rows,
            "Only these rows, counted from 1: a list, or a text file of their numbers",
            {.form = "FILE|A,B"});
  table.add("values", "--select", &o.values,
            "Only the rows with this value; repeat it for further values or columns",
            {.form = "COLUMN=VALUE"});
  return table.rows();
}

namespace cryo {
namespace {

std::vector<std::uint32_t> read_row_numbers(Input input) {
  if (input.array) input.name = "`selection.rows`";
  std::vector<std::uint32_t> rows;
  for (const io::NumberLine& line : pipeline::read_number_lines(input, 1)) {
    for (const double row : line.values) {
      if (row < 1 || row > UINT32_MAX || row != std::trunc(row))
        fail_input("{} has the row {}; expected whole numbers, counted from 1", input.name, row);
      rows.push_back(static_cast<std::uint32_t>(row));
    }
  }
  if (rows.empty()) fail_input("{} lists no row", input.name);
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

io::ParticleRequest request_with_selection(const DatasetOptions& options) {
  io::ParticleRequest request = options.request();
  if (!options.selection.rows.empty()) request.rows = read_row_numbers(options.selection.rows);
  for (const std::string_view condition : options.selection.values) {
    const std::size_t equals = condition.find('=');
    std::string_view label = io::trimmed(condition.substr(0, equals));
    if (label.starts_with('_')) label.remove_prefix(1);
    if (equals == std::string_view::npos || label.empty())
      fail_input("`selection.values` has '{}'; expected COLUMN=VALUE", condition);
    request.values[std::string(label)].emplace_back(io::trimmed(condition.substr(equals + 1)));
  }
  return request;
}

std::uint32_t checksum_of_rows(const Dataset& data) {
  std::uint32_t sum = 0;
  for (const io::ParticleRecord& particle : data.set.particles)
    sum = checksum(std::as_bytes(std::span(&particle.row, 1)), sum);
  return sum;
}

}  // namespace cryo
}  // namespace asterism
