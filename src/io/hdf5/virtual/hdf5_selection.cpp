#include "io/hdf5/virtual/hdf5_selection.hpp"

namespace asterism::io {

std::uint64_t Selection::Axis::below(std::uint64_t index) const {
  if (index <= start) return 0;
  const std::uint64_t blocks = count > 1 ? std::min((index - start) / stride, count - 1) : 0;
  return blocks * block + std::min(index - start - blocks * stride, block);
}

Selection::Hyperslab Selection::hyperslab_of(const Hdf5Id& space, const Indices& shape) {
  Hyperslab axes;
  if (H5Sget_select_type(space) == H5S_SEL_ALL) {
    for (const std::uint64_t side : shape) axes.push_back({0, 1, 1, side});
    return axes;
  }
  hsize_t start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK], block[H5S_MAX_RANK];
  if (H5Sis_regular_hyperslab(space) <= 0 ||
      H5Sget_regular_hyperslab(space, start, stride, count, block) < 0)
    return axes;
  for (int i = 0; i < H5Sget_simple_extent_ndims(space); ++i)
    axes.push_back({start[i], std::max<hsize_t>(stride[i], 1), count[i], block[i]});
  return axes;
}

Selection::Selection(Hyperslab axes, Indices shape)
    : axes_(std::move(axes)), shape_(std::move(shape)), fits_(axes_.size() == shape_.size()) {
  size_ = 1;
  for (Axis& axis : axes_) {
    if (axis.stride == axis.block) axis = {axis.start, 1, 1, axis.size()};
    size_ *= axis.size();
  }
  for (std::size_t i = 1; fits_ && size_ > 0 && i < axes_.size(); ++i)
    fits_ = axes_[i].at(axes_[i].size() - 1) < shape_[i];
  while (fits_ && size_ > 0 && axes_.size() > 1 && axes_.back().size() == shape_.back()) {
    const std::uint64_t side = shape_.back();
    axes_.pop_back();
    shape_.pop_back();
    Axis& axis = axes_.back();
    axis = {axis.start * side, axis.stride * side, axis.count, axis.block * side};
    shape_.back() *= side;
  }
}

Selection::Selection(const Hdf5Id& space, const Indices& shape) {
  if (Hyperslab axes = hyperslab_of(space, shape); !axes.empty()) {
    *this = Selection(std::move(axes), shape);
  } else if (H5Sget_select_type(space) == H5S_SEL_HYPERSLABS) {
    list_runs(space, shape);
  }
}

void Selection::list_runs(const Hdf5Id& space, const Indices& shape) {
  const auto rank = static_cast<std::size_t>(H5Sget_simple_extent_ndims(space));
  const auto blocks = static_cast<hsize_t>(H5Sget_select_hyper_nblocks(space));
  // The first and the last corner of each.
  std::vector<hsize_t> corners(2 * rank * blocks);
  H5Sget_select_hyper_blocklist(space, 0, blocks, corners.data());
  size_ = static_cast<std::uint64_t>(H5Sget_select_npoints(space));
  for (std::size_t first = 0; first < corners.size(); first += 2 * rank) {
    Hyperslab axes;
    for (std::size_t i = first; i < first + rank; ++i)
      axes.push_back({corners[i], 1, 1, corners[i + rank] - corners[i] + 1});
    const Selection block(std::move(axes), shape);
    fits_ = fits_ && block.fits();
    for (std::uint64_t done = 0; fits_ && done < block.size(); done += runs_.back().count)
      runs_.push_back(block.run_at(done));
  }
  std::ranges::sort(runs_, {}, &ElementRange::first);
  for (std::uint64_t number = 0; const ElementRange& run : runs_)
    numbers_.push_back(std::exchange(number, number + run.count));
}

std::uint64_t Selection::below(std::uint64_t element) const {
  if (axes_.empty()) {
    const auto after = std::ranges::upper_bound(runs_, element, {}, &ElementRange::first);
    if (after == runs_.begin()) return 0;
    const auto i = static_cast<std::size_t>(after - runs_.begin() - 1);
    return numbers_[i] + std::min(element - runs_[i].first, runs_[i].count);
  }
  std::uint64_t below = 0;
  std::uint64_t inner = 1;
  for (std::size_t i = axes_.size(); i-- > 0;) {
    const Axis& axis = axes_[i];
    const std::uint64_t index = i > 0 ? element % shape_[i] : element;
    const std::uint64_t lower = axis.below(index);
    below = lower * inner + (axis.below(index + 1) > lower ? below : 0);
    inner *= axis.size();
    if (i > 0) element /= shape_[i];
  }
  return below;
}

ElementRange Selection::run_at(std::uint64_t number) const {
  if (axes_.empty()) {
    const auto i =
        static_cast<std::size_t>(std::ranges::upper_bound(numbers_, number) - numbers_.begin() - 1);
    return {runs_[i].first + number - numbers_[i], runs_[i].count - (number - numbers_[i])};
  }
  ElementRange run{0, axes_.back().block - number % axes_.back().block};
  std::uint64_t pitch = 1;
  for (std::size_t i = axes_.size(); i-- > 0; pitch *= shape_[i]) {
    run.first += pitch * axes_[i].at(number % axes_[i].size());
    number /= axes_[i].size();
  }
  return run;
}

}  // namespace asterism::io
