#include "operations/fourier/insertion/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "base/fail.hpp"
#include "cryo/pose.hpp"
#include "operations/fourier/problem.hpp"

namespace asterism::fourier {
namespace {

// Limits the margins of a spectrum and the stencil of the blob.
constexpr double widest_spacing_ratio = 16;

float single(double value) { return static_cast<float>(value); }

int whole_above(double value) { return static_cast<int>(std::ceil(value - 1e-5)); }

Formula formula_for(const FourierOptions& options, const io::OpticsGroup& optics) {
  if (options.ewald) return Formula::ewald;
  if (optics.has_dose && options.ctf != CtfMode::off) return Formula::dosed;
  const bool is_special = options.ctf == CtfMode::divide || options.phase_flipped ||
                          options.only_flip_phases || options.intact_first_peak ||
                          optics.premultiplied || optics.phase_flipped || optics.plate_radius > 0;
  return is_special ? Formula::special : Formula::plain;
}

}  // namespace

SpectrumSampling::SpectrumSampling(const FourierOptions& options, const MapGeometry& geometry,
                                   const std::vector<io::OpticsGroup>& optics)
    : options_(options), geometry_(geometry) {
  for (const io::OpticsGroup& group : optics) add_group(group);
  for (std::size_t grid = 0; grid < grids_.size(); ++grid) lay_out_spectra(grid);
}

void SpectrumSampling::add_group(const io::OpticsGroup& optics) {
  const bool pads = geometry_.interpolation != Interpolation::trilinear;
  ImageGrid grid{optics.box, padded_size(optics.box, pads ? options_.image_padding : 1)};
  if (options_.ewald && options_.ewald->masking) {
    grid.beam_mask = {single(std::round(*options_.ewald->mask_diameter / (2 * optics.pixel_size))),
                      single(options_.ewald->mask_edge_pixels), options_.ewald->sectors};
    unpadded_phases_.emplace_back(optics, optics.box, true);
  }
  phases_.emplace_back(optics, grid.padded_box, options_.ctf != CtfMode::off);
  auto known = std::find_if(grids_.begin(), grids_.end(), [&](const ImageGrid& other) {
    return other.box == grid.box &&
           (!grid.beam_mask || other.beam_mask->radius == grid.beam_mask->radius);
  });
  if (known == grids_.end()) known = grids_.insert(known, grid);
  known->formula = std::max(known->formula, formula_for(options_, optics));

  const double padded_width = geometry_.padded_box * geometry_.pixel_size;
  const double spacing = padded_width / (grid.padded_box * optics.pixel_size);
  if (spacing > widest_spacing_ratio || spacing < 1 / widest_spacing_ratio) {
    fail_input(
        "images of {} pixels of {:.4g} Å are out of proportion to a map of {} voxels of {:.4g} Å",
        optics.box, optics.pixel_size, geometry_.box, geometry_.pixel_size);
  }
  const double a = spacing * optics.magnification[0];
  const double b = spacing * optics.magnification[1];
  const double c = spacing * optics.magnification[2];
  const double d = spacing * optics.magnification[3];
  const double area = a * d - b * c;
  const double v_step = std::hypot(b, d);
  const double curvature =
      options_.ewald ? cryo::electron_wavelength(optics.kilovolts) / (2 * padded_width) : 0;
  const double corner =
      std::max(std::hypot(a + b, c + d), std::hypot(a - b, c - d)) * grid.padded_box / 2;
  const double furthest = std::min(geometry_.cutoff, corner);

  SliceAxes view{};
  view.uu = single(area / v_step);
  view.uv = single((a * b + c * d) / v_step);
  view.vv = single(v_step);
  view.u_per_voxel = single(v_step / area);
  view.v_per_voxel = single(std::hypot(a, c) / area);
  view.radius = single(std::min(
      geometry_.radius, std::hypot(furthest, curvature * furthest * furthest) + geometry_.reach));
  groups_.push_back(
      {optics, static_cast<std::size_t>(known - grids_.begin()), {a, b, c, d}, curvature, view});
}

void SpectrumSampling::lay_out_spectra(std::size_t number) {
  ImageGrid& grid = grids_[number];
  double density = 0;
  double furthest = 0;
  for (const Group& group : groups_) {
    if (group.grid != number) continue;
    const double per_voxel = std::max(group.view.u_per_voxel, group.view.v_per_voxel);
    density = std::max(density, per_voxel);
    furthest = std::max(furthest, per_voxel * group.view.radius);
    grid.is_plain &= group.curvature == 0 && group.view.uv == 0 && group.view.uu == group.view.vv;
  }
  const bool gathers = geometry_.interpolation == Interpolation::blob;
  const int stencil = gathers ? 4 * whole_above(geometry_.reach * density / 2) : 4;
  const int margin = gathers ? whole_above(geometry_.reach * density) + 1 : 1;
  const int last = whole_above(furthest);
  // With three samples over a multiple of eight, a few neighbouring rows share no cache bank.
  const int pitch = divide_up(margin + 2 * last + stencil + 1, 8) * 8 + 3;
  grid.layout = {
      .rows = margin + last + stencil + 1,
      .pitch = pitch,
      .first_u = -margin,
      .first_v = -margin - last,
      .extent = std::min({last, grid.padded_box / 2, whole_above(geometry_.cutoff * density)}),
      .stencil = stencil};
  grid.is_plain &= stencil == 4;
}

void SpectrumSampling::sort_particles(const io::ParticleSet& set,
                                      std::span<io::ParticleImage> particles) const {
  const auto key = [&](const io::ParticleImage& p) {
    return std::tuple(set.particle_of(p).class_number, grid_of(p), p.stack, p.image, p.particle);
  };
  if (!std::ranges::is_sorted(particles, {}, key)) std::ranges::sort(particles, {}, key);
}

Filter SpectrumSampling::filter_for(const io::ParticleImage& particle,
                                    const cryo::OpticsPhases& phases, int transform_size) const {
  const Group& group = groups_[particle.optics];
  const io::OpticsGroup& optics = group.optics;
  const bool trilinear = geometry_.interpolation == Interpolation::trilinear;
  Filter filter{};
  phases.write_phases(particle, !shifts_pixels(), filter);

  const double coarser = static_cast<double>(grids_[group.grid].padded_box) / transform_size;
  const cryo::Polynomial x = coarser * cryo::Polynomial::linear(group.steps[0], group.steps[1]);
  const cryo::Polynomial y = coarser * cryo::Polynomial::linear(group.steps[2], group.steps[3]);
  (x * x + y * y).write_degree(2, filter.metric);
  filter.cutoff = single(geometry_.cutoff * geometry_.cutoff * (1 + 2e-7));

  const double padded_width = geometry_.padded_box * geometry_.pixel_size;
  cryo::write_envelope(particle, optics, padded_width, filter);

  // RELION scales each transform by its own box; the blob keeps a ray's sum of voxels.
  const bool by_box = trilinear && !grids_[group.grid].beam_mask;
  const double ratio = by_box ? static_cast<double>(geometry_.box) / optics.box
                              : optics.pixel_size / geometry_.pixel_size;
  filter.gain = single((optics.inverted ? -1 : 1) * ratio * ratio);
  filter.origin_gain = trilinear && !options_.ewald ? 0 : filter.gain;
  filter.weight = particle.weight;
  filter.axis_weight =
      options_.xmipp_compatible && geometry_.interpolation == Interpolation::blob ? 2 : 1;

  if (options_.ctf == CtfMode::divide) filter.use = ctf::CtfUse::divide;
  if (optics.premultiplied) filter.use = ctf::CtfUse::premultiplied;
  const bool flipped = options_.phase_flipped || optics.phase_flipped;
  filter.lowest_sign = flipped ? 1 : -1;
  // As in RELION, there is nothing left to flip in flipped images, and they get their amplitudes.
  filter.amplitude_share = options_.only_flip_phases && !flipped ? 0 : 1;
  filter.intact_turns = options_.intact_first_peak ? 0.25F : 0;
  filter.smallest_divisor = filter.use == ctf::CtfUse::divide
                                ? single(options_.min_ctf)
                                : std::numeric_limits<float>::infinity();
  if (const std::optional<EwaldOptions>& ewald = options_.ewald) {
    filter.beam = ewald->reverse_curvature ? -1 : 1;
    filter.relion_share = trilinear ? 1 : 0;
    const double factor = 2 * cryo::electron_wavelength(optics.kilovolts) * padded_width /
                          ewald->mask_diameter.value_or(1);
    if (ewald->weighting)
      (factor * phases.defocus_form(particle)).write_degree(2, filter.separation);
  }
  return filter;
}

void SpectrumSampling::describe(const io::ParticleImage& particle, float background, int image,
                                Filter* filters, SliceAxes* views, Surface* surfaces) const {
  const Group& group = groups_[particle.optics];
  const ImageGrid& grid = grids_[group.grid];
  const Matrix3 pose = cryo::pose_of(particle);
  const auto [a, b, c, d] = group.steps;
  const int first = image * spectra_per_image();

  const auto in_volume = [&](const Vector3& in_image) {
    const Vector3 turned = pose.transpose() * in_image;
    return Triple<double>{turned.x(), turned.y(), turned.z()};
  };
  SliceAxes view = group.view;
  view.exact_to_u = 1 / (a * d - b * c) * in_volume({d, -b, 0});
  view.exact_to_v = 1 / (a * d - b * c) * in_volume({-c, a, 0});
  view.exact_normal = in_volume({0, 0, 1});
  view.to_u = converted<float>(view.exact_to_u);
  view.to_v = converted<float>(view.exact_to_v);
  view.from_u = converted<float>(in_volume({a, c, 0}));
  view.from_v = converted<float>(in_volume({b, d, 0}));
  view.spectrum = first;
  view.mirror = first + spectra_per_image() - 1;
  views[first] = view;
  surfaces[first] = {converted<float>(view.exact_normal), single(group.curvature)};
  filters[first] = filter_for(particle, phases_[particle.optics], grid.padded_box);
  if (!removes_background(options_)) background = 0;
  filters[first].background = background;
  if (!options_.ewald) return;

  // The second beam lies on the opposite sphere, and is the first one's Friedel mate.
  std::swap(view.spectrum, view.mirror);
  views[first + 1] = view;
  surfaces[first + 1] = {converted<float>(view.exact_normal), single(-group.curvature)};
  Filter& second = filters[first + 1] = filters[first];
  second.beam = -second.beam;
  if (!grid.beam_mask) return;

  second.beam = 0;
  std::fill(std::begin(second.phase), std::end(second.phase), 0.0F);
  Filter& making = filters[first] =
      filter_for(particle, unpadded_phases_[particle.optics], grid.box);
  making.background = background;
  making.cutoff = std::numeric_limits<float>::max();
  making.weight = making.axis_weight = making.gain = making.origin_gain = 1;
}

}  // namespace asterism::fourier
