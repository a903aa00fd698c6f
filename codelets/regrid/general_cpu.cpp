#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/regrid/general_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/regrid/counting-inl.hpp"

// A member owns some layers, and passes over the pixels that cannot reach them in a frame. It works
// a pixel's points out once for the batch. A sample's key is the index of its voxel in the slab.

HWY_BEFORE_NAMESPACE();
namespace asterism::regrid::HWY_NAMESPACE {
namespace {

/// A pixel's points, one array for each axis.
class PixelPoints {
 public:
  explicit PixelPoints(const GeneralSampling& sampling)
      : size(static_cast<std::size_t>(sampling.per_side * sampling.per_side)),
        x(divide_up(size, lanes) * lanes),
        y(x),
        z(x),
        along_(x),
        down_(x) {
    for (std::size_t i = 0; i < size; ++i) {
      along_[i] = sampling.fraction_of(static_cast<int>(i) % sampling.per_side);
      down_[i] = sampling.fraction_of(static_cast<int>(i) / sampling.per_side);
    }
  }

  void spread_over(const PixelCorners corners, float focus) {
    const std::size_t padded = x.size();
#pragma omp simd
    for (std::size_t i = 0; i < padded; ++i) {
      const RayOffset point = corners.on_sphere(along_[i], down_[i], focus);
      x[i] = point.x;
      y[i] = point.y;
      z[i] = point.z;
    }
  }

  std::size_t size;
  std::vector<float> x;
  std::vector<float> y;
  std::vector<float> z;

 private:
  std::vector<float> along_;
  std::vector<float> down_;
};

class GeneralAdder {
 public:
  GeneralAdder(const Scattering& scattering, const GeneralSampling& sampling)
      : s_(scattering), sampling_(sampling), points_(sampling), values_(scattering) {}

  void add_row(int row, const Layers& layers) {
    const BoxPart part = sampling_.ranges_of(s_.slab, layers.first, layers.end - layers.first);
    bool has_values = false;
    for (int column = 0; column < s_.width; ++column) {
      if (s_.mask[std::ptrdiff_t{row} * s_.width + column] != 0) continue;
      const PixelCorners corners = sampling_.corners_of(row, column);
      const RayOffset middle = corners.on_sphere(0.5F, 0.5F, sampling_.focus);
      const float reach = sampling_.reach_of(middle);
      bool has_points = false;
      for (int frame = 0; frame < s_.frames; ++frame) {
        if (!sampling_.may_reach(middle, reach, frame, part)) continue;
        if (!std::exchange(has_values, true)) values_.read(row);
        const PixelValue value = values_.at<true>(frame, static_cast<std::size_t>(column));
        if (std::isnan(value.signal)) continue;
        if (!std::exchange(has_points, true)) points_.spread_over(corners, sampling_.focus);
        add_pixel(frame, value, part);
      }
    }
  }

 private:
  HWY_NOINLINE void add_pixel(int frame, const PixelValue value, const BoxPart part) {
    const LayerSlab slab = s_.slab;
    const auto take = [&](int key, std::uint32_t count) HWY_ATTR {
      if (key != no_key) add_to_voxel<true>(slab, static_cast<std::size_t>(key), count, value);
    };
    for (std::size_t first = 0; first < points_.size; first += KeyCounts::most_at_once) {
      for (int k = 0; k < sampling_.turns; ++k) {
        if (!counts_.has_room()) counts_.flush(take);
        add_keys(first, sampling_.turns_of_frames[frame * sampling_.turns + k], slab, part);
      }
    }
    counts_.flush(take);
  }

  HWY_INLINE void add_keys(std::size_t first, const GeneralTurn turn, const LayerSlab& slab,
                           const BoxPart& part) {
    const Floats d;
    const Keys k;
    const auto plane = hn::Set(k, static_cast<int>(slab.plane()));
    const auto width = hn::Set(k, slab.width);
    // The index that the middle voxel would have, modulo 2^32 like the sums below.
    const auto middle = hn::Set(
        k, static_cast<int>(static_cast<std::int64_t>(slab.plane()) * (slab.depth / 2) +
                            std::int64_t{sampling_.height / 2 - slab.first_layer} * slab.width +
                            slab.width / 2));
    const std::array<const float*, 3> axes = {&points_.x[first], &points_.y[first],
                                              &points_.z[first]};
    counts_.add(lesser(points_.size - first, KeyCounts::most_at_once), [&](std::size_t i) HWY_ATTR {
      const auto x = hn::LoadU(d, axes[0] + i);
      const auto y = hn::LoadU(d, axes[1] + i);
      const auto z = hn::LoadU(d, axes[2] + i);
      auto is_inside = hn::FirstN(d, lanes);
      const auto voxel = [&](const VoxelCoordinate& c, const VoxelRange& range) HWY_ATTR {
        const auto place =
            hn::MulAdd(x, hn::Set(d, c.per_x),
                       hn::MulAdd(y, hn::Set(d, c.per_y),
                                  hn::MulAdd(z, hn::Set(d, c.per_z), hn::Set(d, c.constant))));
        is_inside = hn::And(
            is_inside, hn::And(place >= hn::Set(d, range.first), place < hn::Set(d, range.end)));
        return floor_of(place);
      };
      const auto column = voxel(turn.x, part.x);
      const auto layer = voxel(turn.y, part.y);
      const auto section = voxel(turn.z, part.z);
      return hn::IfThenElse(hn::RebindMask(k, is_inside),
                            section * plane + layer * width + column + middle, hn::Set(k, no_key));
    });
  }

  const Scattering& s_;
  const GeneralSampling& sampling_;
  PixelPoints points_;
  RowValues values_;
  KeyCounts counts_;
};

}  // namespace

void general_kernel(const Scattering& s, const GeneralSampling& sampling,
                    const runtime::Team& team) {
  // Two parts both work out a pixel that lies on their border, so they are fewer than otherwise.
  share_layers(s, team, 3, GeneralAdder(s, sampling));
}

}  // namespace asterism::regrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::regrid {

HWY_EXPORT(general_kernel);

void scatter(const Scattering& scattering, const GeneralSampling& sampling,
             const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(general_kernel)(scattering, sampling, team);
}

}  // namespace asterism::regrid
#endif
