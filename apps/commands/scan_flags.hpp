#pragma once

#include "asterism/scan.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// Adds the table of an operation on scans, with the odd spellings that those share.
void add_scan_flags(Flags& flags, const OptionTable& table, ScanOptions& scan,
                    std::optional<double>& roll_angle, bool& find_roll);

/// The value of --center: X[,Y] or auto[,Y].
void parse_centre(const std::string& given, std::optional<double>& x, std::optional<double>& y);
/// The same without auto.
void parse_given_centre(const std::string& text, std::optional<double>& x,
                        std::optional<double>& y);

/// As --center takes it, with the row if the axis runs along the rows.
void print_centre(double x, double y, double roll_degrees);

/// Prints a roll that was asked for, or that the run has found by itself.
void print_roll(double degrees, bool is_asked_for, std::optional<double> given);

}  // namespace asterism::apps
