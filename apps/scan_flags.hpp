#pragma once

#include "asterism/scan.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// The flags for a scan's files, angles and pre-processing.
void add_scan_flags(CLI::App& app, ScanOptions& scan);

void add_slice_output(CLI::App& app, std::string& output);

/// `least` to `most` numbers between commas. One word, so that a minus sign cannot start a flag.
std::vector<double> parse_list(const std::string& flag, const std::string& text, std::size_t least,
                               std::size_t most);

std::vector<int> parse_whole_list(const std::string& flag, const std::string& text,
                                  std::size_t least, std::size_t most);

}  // namespace asterism::apps
