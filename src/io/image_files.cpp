#include "io/image_files.hpp"

#include <set>

#include "io/cbf.hpp"
#include "io/edf.hpp"
#include "io/fit2d_mask.hpp"
#include "io/gzip_file.hpp"
#include "io/images.hpp"
#include "io/npy_frames.hpp"
#include "io/npy_header.hpp"
#include "io/text.hpp"
#include "io/tiff_frames.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<Frames> open_image_file(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (std::set<std::string>{"mrc", "mrcs", "st", "ali", "rec"}.contains(extension))
    return open_plain_frames(path, path, read_layout(InputFile(path), ImageFormat::mrc));
  const std::string start = GzipFile(path).text_at(0, 16);
  if (trimmed(start).starts_with('{')) return open_edf_frames(path);
  if (start.starts_with("###CBF") || extension == "cbf") return open_cbf_frames(path);
  if (start.starts_with(fit2d_mask_mark)) return open_fit2d_mask(path);
  if (extension != "gz") {
    if (start.starts_with(npy_mark)) return open_npy_frames(path);
    if (start.starts_with("II") || start.starts_with("MM") || is_tiff_name(path))
      return open_tiff_frames(path, {path});
  }
  fail_input(
      "cannot tell the format of {}; expected HDF5, TIFF, EDF, CBF, NumPy or MRC, and gzip "
      "only around EDF or CBF",
      path.string());
}

}  // namespace

std::shared_ptr<Frames> open_image_files(const std::string& name,
                                         const std::vector<fs::path>& files,
                                         const ForEach& for_each) {
  if (std::all_of(files.begin(), files.end(), is_tiff_name)) return open_tiff_frames(name, files);
  if (files.size() == 1) return open_image_file(files.front());
  std::vector<FramePart> parts;
  parts.reserve(files.size());
  for (const fs::path& file : files) parts.push_back({[file] { return open_image_file(file); }});
  return join_frames(name, std::move(parts), for_each);
}

}  // namespace asterism::io
