#pragma once

#include "asterism/scan.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// The flags for a scan's files, angles and pre-processing.
void add_scan_flags(CLI::App& app, ScanOptions& scan);

void add_slice_output(CLI::App& app, std::string& output);

}  // namespace asterism::apps
