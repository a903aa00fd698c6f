#pragma once

#include "io/particles/star.hpp"

namespace support {

/// A column of the first table of a STAR file that has it.
inline std::vector<double> curve_in(const std::string& path,
                                    std::string_view label = "rlnFourierShellCorrelation") {
  asterism::io::StarReader table(path);
  while (table.next_table() && !table.find({label})) {
  }
  std::vector<double> curve;
  while (table.next_row()) curve.push_back(table.number(table.find({label}).value()));
  return curve;
}

}  // namespace support
