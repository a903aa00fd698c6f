#pragma once

#include "io/codecs/gzip_file.hpp"
#include "io/diffraction/header_items.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// A format whose files hold one image, which is decoded whole.
struct SingleImageFormat {
  HeaderItems (*read_header)(GzipFile& file);
  /// From the header, which it checks. It sets the sides, the type and the notes.
  Frames::Description (*describe)(const HeaderItems& header);
  /// The least length of a file with that header.
  std::uint64_t (*least_bytes)(const HeaderItems& header, std::uint64_t pixels);
  /// Fills a buffer for all pixels.
  void (*decode)(GzipFile& file, const HeaderItems& header, const Frames::Description& about,
                 const PixelBuffer& pixels);
};

/// The file may be compressed. It is open only while it is read.
std::shared_ptr<Frames> open_single_image(const std::filesystem::path& path,
                                          const SingleImageFormat& format);

/// For a format's `describe`. Refuses more pixels than a frame may have.
Frames::Description describe_single_image(const std::filesystem::path& path, std::int64_t width,
                                          std::int64_t height, PixelType type,
                                          const FrameNotes& notes = {});

}  // namespace asterism::io
