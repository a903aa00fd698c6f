#include <fmt/ranges.h>

#include <map>

#include "base/fail.hpp"
#include "io/hdf5/virtual/hdf5_virtual.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;
using Axis = Selection::Axis;
using Hyperslab = Selection::Hyperslab;

// In the name of a source, "%b" stands for a block's number and "%%" for a per cent sign.
std::string with_number(std::string name, std::uint64_t number) {
  for (std::size_t at = 0; (at = name.find('%', at)) != std::string::npos; ++at)
    name.replace(at, 2, name.compare(at, 2, "%b") == 0 ? std::to_string(number) : "%");
  return name;
}

std::size_t unlimited_axis(const Hyperslab& axes) {
  return static_cast<std::size_t>(std::ranges::find_if(axes, &Axis::is_unlimited) - axes.begin());
}

// Keeps the first `size` indices of an unlimited axis, in whole blocks.
void limit(Axis& axis, std::uint64_t size) {
  if (axis.block == H5S_UNLIMITED) {
    axis = {axis.start, 1, 1, size};
  } else {
    axis.count = (size + axis.block - 1) / axis.block;
  }
}

class MappingReader {
 public:
  MappingReader(Hdf5Array::Description& about, int nesting) : about_(about), nesting_(nesting) {}

  void add(const Hdf5Id& layout, std::size_t i) {
    const std::string file = name_from(H5Pget_virtual_filename, layout, i);
    const std::string path = name_from(H5Pget_virtual_dsetname, layout, i);
    Hdf5Id filled(H5Pget_virtual_vspace(layout, i));
    const Hdf5Id taken(H5Pget_virtual_srcspace(layout, i));
    if (H5Sget_select_type(filled) == H5S_SEL_NONE) return;
    Hyperslab axes = Selection::hyperslab_of(filled, about_.shape);
    const std::size_t growing = unlimited_axis(axes);
    if (growing == axes.size()) {
      const std::string name = with_number(file, 0);
      const auto source = open(name, with_number(path, 0));
      return add_limited(std::move(filled), std::move(axes), taken, source, name);
    }
    if (axes.size() != about_.shape.size() || axes[growing].block == 0) fail_damaged();
    if (with_number(file + path, 0) != with_number(file + path, 1))
      return add_numbered(axes, growing, taken, file, path);
    add_growing(std::move(axes), growing, taken, with_number(file, 0), with_number(path, 0));
  }

  // The shape is only known once all are there.
  std::vector<Mapping> finish() {
    std::vector<Mapping> mappings;
    for (Draft& draft : drafts_) {
      Selection filled = draft.axes.empty() ? Selection(draft.space, about_.shape)
                                            : Selection(draft.axes, about_.shape);
      if (!filled.fits()) fail_damaged();
      if (filled.size() == 0) continue;
      Selection taken = draft.taken.value_or(Selection({{0, 1, 1, filled.size()}}, {1}));
      if (taken.size() < filled.size()) fail_damaged();
      if (!taken.fits()) {
        const Hdf5Array::Description& source = draft.source->about;
        fail_input("{} is a virtual data set that needs more of {} than its {}", about_.name,
                   source.name, fmt::join(source.shape, " x "));
      }
      mappings.push_back({std::move(filled), std::move(taken), draft.source, draft.file_name});
    }
    return mappings;
  }

 private:
  using Source = std::shared_ptr<const Hdf5Array>;

  struct Draft {
    /// What is filled: the space's selection, unless there are axes.
    Hdf5Id space;
    Hyperslab axes;
    /// Nothing for the source from its start on.
    std::optional<Selection> taken;
    Source source;
    std::string file_name;
  };

  [[noreturn]] void fail_damaged() const {
    fail_input("{} is a virtual data set whose mappings do not fit its shape", about_.name);
  }

  [[nodiscard]] std::optional<fs::path> find(const std::string& file) const {
    const fs::path& own = about_.files.front();
    return file == "." ? own : find_linked_file(file, own, "HDF5_VDS_PREFIX");
  }

  Source open(const std::string& file, const std::string& path) {
    const auto [known, is_new] = sources_.try_emplace({file, path});
    if (const std::optional<fs::path> found = is_new ? find(file) : std::nullopt) {
      known->second = open_hdf5_array(Hdf5File(*found), path, nesting_ + 1);
      const Hdf5Array::Description& source = known->second->about;
      about_.files.insert(about_.files.end(), source.files.begin(), source.files.end());
      about_.rows_per_chunk = std::max(about_.rows_per_chunk, source.rows_per_chunk);
    }
    return known->second;
  }

  void add_limited(Hdf5Id space, Hyperslab axes, const Hdf5Id& taken, const Source& source,
                   const std::string& file) {
    drafts_.push_back({std::move(space), std::move(axes), std::nullopt, source, file});
    if (source && H5Sget_select_type(taken) != H5S_SEL_ALL)
      drafts_.back().taken.emplace(taken, source->about.shape);
  }

  void lengthen(std::size_t axis, std::uint64_t last_index) {
    about_.shape[axis] = std::max(about_.shape[axis], last_index + 1);
  }

  // Each block has a source of its own, and the first that is missing is the end.
  void add_numbered(const Hyperslab& axes, std::size_t growing, const Hdf5Id& taken,
                    const std::string& file, const std::string& path) {
    for (std::uint64_t number = 0;; ++number) {
      const std::string name = with_number(file, number);
      const std::optional<fs::path> found = find(name);
      if (!found || !Hdf5File(*found).has_link(with_number(path, number))) return;
      Hyperslab block = axes;
      Axis& axis = block[growing];
      axis = {axis.start + number * axis.stride, 1, 1, axis.block};
      lengthen(growing, axis.at(axis.block - 1));
      add_limited(Hdf5Id(-1), block, taken, open(name, with_number(path, number)), name);
    }
  }

  void add_growing(Hyperslab axes, std::size_t growing, const Hdf5Id& taken,
                   const std::string& file, const std::string& path) {
    const Source source = open(file, path);
    if (!source) {
      fail_input("{} is a virtual data set whose source {} is missing, so it would read as zeros",
                 about_.name, file);
    }
    Hyperslab from = Selection::hyperslab_of(taken, source->about.shape);
    const std::size_t along = unlimited_axis(from);
    if (along == from.size() || from.size() != source->about.shape.size() || from[along].block == 0)
      fail_damaged();
    const std::uint64_t size = from[along].below(source->about.shape[along]);
    if (size > 0) lengthen(growing, axes[growing].at(size - 1));
    // What the source lacks is to count as unwritten, and not as a gap between modules.
    const std::uint64_t wanted = std::max(size, axes[growing].below(about_.shape[growing]));
    limit(axes[growing], wanted);
    limit(from[along], axes[growing].size());
    drafts_.push_back(
        {Hdf5Id(-1), std::move(axes), Selection(from, source->about.shape), source, file});
  }

  Hdf5Array::Description& about_;
  int nesting_;
  std::map<std::pair<std::string, std::string>, Source> sources_;
  std::vector<Draft> drafts_;
};

}  // namespace

std::vector<Mapping> read_mappings(Hdf5Array::Description& about, const Hdf5Id& layout,
                                   int nesting) {
  constexpr int deepest_nesting = 8;
  if (nesting > deepest_nesting)
    fail_input("{} is a virtual data set that leads back to itself", about.name);
  std::size_t count = 0;
  H5Pget_virtual_count(layout, &count);
  // HDF5 gives no shape for one that can grow if it cannot open a source.
  if (count > 0) {
    const std::vector<hsize_t> sides = sides_of(Hdf5Id(H5Pget_virtual_vspace(layout, 0)));
    if (sides.size() > about.shape.size()) about.shape.assign(sides.begin(), sides.end());
  }
  MappingReader reader(about, nesting);
  for (std::size_t i = 0; i < count; ++i) reader.add(layout, i);
  return reader.finish();
}

}  // namespace asterism::io
