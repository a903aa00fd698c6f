#pragma once

#include "io/beamline/scan_file.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// The angles that the options or the file give.
struct ListedAngles {
  /// For messages.
  std::string name;
  /// Empty if they are spread evenly.
  std::filesystem::path file;
  /// For each stored view.
  std::vector<double> degrees;
  /// How many there were, which is more if views are missing.
  int listed = 0;
  bool follows_file_numbers = false;
};

/// Nothing if there are none. Refuses too few, and those that may be radians.
std::optional<ListedAngles> list_angles(const ScanOptions& options, const io::ScanFile& file,
                                        const Scan& scan, const RunOptions& run);

/// For a scan that is yet to be made: the degrees that the options list, or so many over their
/// overall angle.
std::vector<double> angles_of(const ScanOptions& options, int views, const RunOptions& run);

/// Gives the scan the view numbers that the options ask for, and refuses any that has no data.
void pick_views(const ScanOptions& options, Scan& scan);

/// Leaves out the blank views, and gives the others their angles: from the options, from the file,
/// or else from what the views show.
void resolve_views(runtime::Run& run, const ScanOptions& options, const Acquisition& acquisition,
                   const io::ScanFile& file, Scan& scan);

}  // namespace asterism::scan
