#pragma once

#include "asterism/scan.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// The flags for a scan's files, angles and pre-processing.
void add_scan_flags(CLI::App& app, ScanOptions& scan);

void add_roll_flag(CLI::App& app, double& degrees, bool& is_found);
void add_half_acquisition_flags(CLI::App& app, bool& is_on, bool& is_detected);

/// The value of --center: X[,Y] or auto[,Y].
void parse_centre(const std::string& given, std::optional<double>& x, std::optional<double>& y);

/// As --center takes it, with the row if the axis runs along the rows.
void print_centre(double x, double y, double roll_degrees);

void add_slice_output(CLI::App& app, std::string& output, SliceFormat& format);

}  // namespace asterism::apps
