#pragma once

#include "io/stacks/frames.hpp"

// The formats of diffraction detectors, each of which has a source file of its own.
namespace asterism::io {

/// Every image of a file in the ESRF data format, which may be compressed with gzip or bzip2.
std::shared_ptr<Frames> open_edf_frames(const std::filesystem::path& path);

/// The image of a CBF file with byte-offset compression. The file may be compressed too.
std::shared_ptr<Frames> open_cbf_frames(const std::filesystem::path& path);

/// By the first bytes of a file. An EDF file starts with a brace too.
bool is_smv(std::string_view start);

/// The image of an SMV file, as ADSC's detectors and Rigaku's d*TREK write it.
std::shared_ptr<Frames> open_smv_frames(const std::filesystem::path& path);

/// By the first bytes of a file, which are 1234 in either byte order.
bool is_mar345(std::string_view start);

/// The image of a mar345 or mar555 file, packed in either version of CCP4's scheme.
std::shared_ptr<Frames> open_mar345_frames(const std::filesystem::path& path);

inline constexpr std::string_view bruker_mark = "FORMAT :";

/// The image of a Bruker frame of format 86 or 100, with its overflows, baseline and scale.
std::shared_ptr<Frames> open_bruker_frames(const std::filesystem::path& path);

inline constexpr std::string_view fit2d_mask_mark{"M\0\0\0A\0\0\0S\0\0\0K", 13};

/// One frame that is 1 where a Fit2D .msk file masks.
std::shared_ptr<Frames> open_fit2d_mask(const std::filesystem::path& path);

}  // namespace asterism::io
