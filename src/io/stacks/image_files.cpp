#include "io/stacks/joined_frames.hpp"

#include <regex>
#include <set>

#include "base/fail.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/formats.hpp"
#include "io/images/images.hpp"
#include "io/images/npy_frames.hpp"
#include "io/images/npy_header.hpp"
#include "io/images/tiff.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<Frames> open_image_file(const fs::path& path, Content content) {
  const std::string extension = extension_of(path);
  if (std::set<std::string>{"mrc", "mrcs", "st", "ali", "rec"}.contains(extension))
    return open_plain_frames(path, path, read_layout(InputFile(path), ImageFormat::mrc));
  const std::string start = GzipFile(path).text_at(0, 16);
  if (is_smv(start)) return open_smv_frames(path);
  if (trimmed(start).starts_with('{')) return open_edf_frames(path);
  if (start.starts_with("###CBF") || extension == "cbf") return open_cbf_frames(path);
  if (start.starts_with(fit2d_mask_mark)) return open_fit2d_mask(path);
  if (start.starts_with(bruker_mark)) return open_bruker_frames(path);
  if (is_mar345(start)) return open_mar345_frames(path);
  if (start.starts_with("II") || start.starts_with("MM") || is_tiff_name(path))
    return open_tiff_frames(path, {path});
  if (start.starts_with(npy_mark) && !is_compressed_name(path))
    return open_npy_frames(path, content);
  fail_input(
      "cannot tell the format of {}; expected TIFF, EDF, CBF, SMV, mar345 or Bruker, which may be "
      "compressed with gzip or bzip2, or plain HDF5, NumPy or MRC",
      path.string());
}

}  // namespace

std::shared_ptr<Frames> open_image_files(const std::string& name,
                                         const std::vector<fs::path>& files,
                                         const Joining& joining) {
  const Content content = joining.content;
  if (content == Content::views && std::all_of(files.begin(), files.end(), is_tiff_name))
    return open_tiff_frames(name, files);
  if (files.size() == 1) return open_image_file(files.front(), content);
  std::vector<FramePart> parts;
  parts.reserve(files.size());
  for (const fs::path& file : files)
    parts.emplace_back([file, content] { return open_image_file(file, content); });
  return join_frames(name, std::move(parts), joining);
}

std::optional<std::string> image_format_of(const fs::path& path) {
  static const std::regex others("edf|cbf|img|smv|sfrm|gfrm|mccd|mar[0-9]{4}");
  const fs::path plain = is_compressed_name(path) ? path.stem() : path;
  if (is_tiff_name(plain)) return "tif";
  std::string extension = extension_of(plain);
  return std::regex_match(extension, others) ? std::optional(extension) : std::nullopt;
}

}  // namespace asterism::io
