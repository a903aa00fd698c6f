#pragma once

#include <map>

#include "base/maths/rotation.hpp"
#include "io/particles/particles.hpp"

// The tilt series of RELION 4, RELION 5 and Warp.
namespace asterism::io {

/// One image of a tilt series. Its lengths are in the series' pixels.
struct Tilt {
  /// From the tomogram's axes to those of the image, with z along the beam.
  Matrix3 rotation;
  /// Where the middle of the tomogram lies in the image.
  Eigen::Vector2d middle;
  /// The file, which is empty if the table names none.
  std::string stack;
  /// With the number in that file, the CTF at the tomogram's middle, and the dose.
  ParticleImage image;
};

/// A tilt series, and the volume in which its particles have their coordinates.
struct Tomogram {
  /// In Å.
  double pixel_size = 0;
  Vector3 size = Vector3::Zero();
  /// The change of the defocus with the depth: the hand times the slope.
  double defocus_slope = 0;
  /// Only the microscope's voltage, Cs and amplitude contrast count.
  OpticsGroup optics;
  bool has_optics = false;
  bool has_dose = false;
  std::vector<Tilt> tilts;
  /// Warp's matrices only turn, and its series is a placeholder.
  bool is_from_warp = false;
  /// Its older exports have no phase shift, and give coordinates in the particle images' pixels.
  bool has_binned_coordinates = false;
};

/// By name. `side_files` gets the files that were read.
std::map<std::string, Tomogram, std::less<>> read_tomograms(
    const std::filesystem::path& path, const ParticleRequest& request,
    std::vector<std::filesystem::path>& side_files);

}  // namespace asterism::io
