#include "io/stacks/stack_header.hpp"

#include "io/hdf5/hdf5.hpp"
#include "io/images/mrc.hpp"
#include "io/images/tiff.hpp"

namespace asterism::io {

std::string read_title(const std::filesystem::path& path) {
  if (Hdf5Name(path).is_hdf5()) return Hdf5File(path).text("/entry/title");
  return is_tiff_name(path) ? read_tiff_description(path) : read_mrc_labels(InputFile(path));
}

}  // namespace asterism::io
