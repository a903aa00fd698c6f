#include "detector/detector.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.hpp"
#include "detector/surfaces/surfaces.hpp"

namespace asterism::detector {
namespace {

constexpr std::array<double, 2> dectris_dummies = {-3.5, -0.5};

// 0 unless the pixel is that many unbinned ones, to within a fraction.
int binning_from(double pixel, double unbinned, int side, double tolerance) {
  const double factor = std::round(pixel / unbinned);
  const bool fits = factor >= 1 && factor <= side;
  return fits && std::abs(pixel / unbinned / factor - 1) < tolerance ? static_cast<int>(factor) : 0;
}

Pair binned(Pair shape, Pair binning) { return {shape[0] / binning[0], shape[1] / binning[1]}; }

void refuse_conflicts(const Poni& poni, const Construction& parts) {
  const DetectorModel* model = parts.named.model;
  const std::string_view name =
      poni.detector.empty() ? "Detector" : std::string_view(poni.detector);
  const auto require = [&](bool is_given, bool is_possible, std::string_view what,
                           std::string_view expected) {
    if (is_given && !is_possible)
      fail_input("{} has {}, but its detector is {}; expected {}", poni.name, what, name, expected);
  };
  if (model == nullptr && poni.detector_file.empty() && sounds_uneven(poni.detector)) {
    fail_input(
        "{} names the detector {}, whose pixels are no even grid and are not known; expected one "
        "of pyFAI's names, or the filename of a detector that pyFAI has saved",
        poni.name, name);
  }
  const bool has_offsets = !poni.x_offset_file.empty() || !poni.y_offset_file.empty();
  if (has_offsets && (poni.x_offset_file.empty() || poni.y_offset_file.empty()))
    fail_input("{} has only one of x_offset_file and y_offset_file; expected both", poni.name);
  if (std::ranges::count(std::array{has_offsets, !poni.spline.empty(), !poni.detector_file.empty()},
                         true) > 1) {
    fail_input("{} has more than one of a spline, offset files and a detector's file; expected one",
               poni.name);
  }
  require(has_offsets, model != nullptr && model->family == "pilatus", "offset files",
          "a Pilatus that is older than the Pilatus4");
  require(!poni.spline.empty(), parts.arrangement() == Arrangement::even, "a spline",
          "one whose pixels are an even grid");
  require(poni.radius.has_value(), parts.arrangement() == Arrangement::cylinder, "a radius",
          "Aarhus or Rapid");
  require(poni.module.has_value(), model != nullptr && model->module[0] != 0, "a module_size",
          "one with known modules");
}

}  // namespace

Detector::Detector(const Poni& poni) : name(poni.detector) {
  if (poni.detector_file.empty()) parts_.named = find_named(name);
  // A family's name alone does not say where its gaps are.
  if (parts_.named.shape == Pair{} && !poni.shape) parts_.named = {};
  refuse_conflicts(poni, parts_);
  parts_.is_reversed = {poni.reverses(0), poni.reverses(1)};
  if (const DetectorModel* model = parts_.named.model) {
    parts_.module = poni.module.value_or(model->module);
    parts_.radius = poni.radius.value_or(model->radius);
  }

  if (!poni.detector_file.empty()) {
    name = poni.detector_file.filename();
    parts_.definition =
        std::make_shared<io::DetectorDefinition>(io::read_detector_definition(poni.detector_file));
    size_from_file(poni, pixel_of(*parts_.definition, poni.detector_file),
                   parts_.definition->shape);
  } else if (!poni.spline.empty()) {
    parts_.spline = std::make_shared<io::Spline>(io::read_spline(poni.spline));
    const auto [rows, columns] = parts_.spline->region;
    size_from_file(
        poni, parts_.spline->pixel,
        {static_cast<int>(rows[1] - rows[0]), static_cast<int>(columns[1] - columns[0])});
  } else if (parts_.named.model != nullptr) {
    size_from_model(poni);
  } else {
    size_from_poni(poni);
  }

  const bool has_hexagons = parts_.arrangement() == Arrangement::hexagons ||
                            (parts_.definition && parts_.definition->has_hexagons());
  if (parts_.binning != Pair{1, 1} &&
      (has_hexagons || !dark().empty() || !flat().empty() || !poni.x_offset_file.empty())) {
    fail_input("{} bins its detector {} x {}; expected no binning with {}", poni.name,
               parts_.binning[0], parts_.binning[1],
               has_hexagons ? "hexagonal pixels" : "offset files, or a dark or a flat in its file");
  }
  if (shape && std::ranges::min(*shape) < 1)
    fail_input("{} has a binning or a pixel size that leaves its detector no pixel", poni.name);
  if (!poni.x_offset_file.empty()) {
    parts_.offsets = std::make_shared<io::PixelOffsets>(
        io::read_offsets({poni.y_offset_file, poni.x_offset_file}, shape.value()));
  }
}

// The file's pixel size holds. That of the PONI file can only tell of binning.
void Detector::size_from_file(const Poni& poni, std::array<double, 2> own_pixel, Pair own_shape) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const int implied =
        binning_from(poni.pixel[axis].value_or(0), own_pixel[axis], own_shape[axis], 1e-3);
    parts_.binning[axis] = poni.binning ? (*poni.binning)[axis] : std::max(implied, 1);
    pixel[axis] = own_pixel[axis] * parts_.binning[axis];
  }
  parts_.unbinned_pixel = own_pixel;
  parts_.named.shape = own_shape;
  shape = binned(own_shape, parts_.binning);
  other_shapes_ = {own_shape};
}

void Detector::size_from_model(const Poni& poni) {
  const DetectorModel& model = *parts_.named.model;
  const Pair own_shape = parts_.named.shape;
  const Pair whole = parts_.named.shape = poni.shape.value_or(own_shape);
  const bool is_one_piece = model.module[0] == 0;
  if (model.arrangement == Arrangement::hexagons) {
    const double pitch = poni.pixel[1].value_or(1e-6 * model.micrometres[1]);
    pixel = parts_.unbinned_pixel = {pitch * std::numbers::sqrt3 / 2, pitch};
    parts_.binning = poni.binning.value_or(Pair{1, 1});
    shape = whole;
    return;
  }
  // pyFAI places these by their nominal pixel size, so a calibration holds for that alone.
  const bool is_nominal =
      model.arrangement == Arrangement::wide_borders || model.arrangement == Arrangement::arc;
  bool is_rescaled = false;
  Pair rescaled{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double nominal = 1e-6 * model.micrometres[axis];
    const double given = poni.pixel[axis].value_or(nominal * model.usual_binning);
    const int implied = binning_from(given, nominal, whole[axis], is_one_piece ? 0.02 : 1e-3);
    const int binning = poni.binning ? (*poni.binning)[axis] : std::max(implied, 1);
    parts_.binning[axis] = binning;
    pixel[axis] = is_nominal ? nominal * binning : given * (1.0 * binning / std::max(implied, 1));
    if (binning == 3 && implied != 3 && model.thrice_binned > 0)
      pixel[axis] = 1e-6 * model.thrice_binned;
    parts_.unbinned_pixel[axis] = pixel[axis] / binning;
    is_rescaled = is_rescaled || implied == 0;
    rescaled[axis] =
        static_cast<int>(std::min(std::round(own_shape[axis] * nominal / pixel[axis]), 1e9));
  }
  const Pair usual = binned(whole, parts_.binning);
  shape = usual;
  // The shape in a PONI file should be the unbinned one, but people also write that of the frames.
  if (whole != own_shape && model.arrangement == Arrangement::even) {
    other_shapes_ = {whole};
    if (whole == binned(own_shape, parts_.binning)) shape = whole;
  }
  if (!is_one_piece) return;
  // A plate keeps its size when it is scanned in other steps.
  if (is_rescaled && whole == own_shape) shape = rescaled;
  other_shapes_.insert(other_shapes_.end(), {usual, rescaled});
  // A pixel size that is no multiple of the table's leaves open whether the frames are binned.
  if (is_rescaled) other_shapes_.push_back(binned(whole, {2, 2}));
  if (model.arrangement == Arrangement::even) other_shapes_.push_back({usual[1], usual[0]});
  if (model.family != "mar345") return;
  // It may be scanned to less than its full diameter.
  other_shapes_ = {rescaled};
  for (const double metres : {0.18, 0.24, 0.3}) {
    const int side = static_cast<int>(std::min(std::round(metres / pixel[0]), 1e9));
    other_shapes_.push_back({side, side});
  }
}

void Detector::size_from_poni(const Poni& poni) {
  parts_.binning = poni.binning.value_or(Pair{1, 1});
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (!poni.pixel[axis]) {
      fail_input("{} gives no pixel size, and its detector '{}' is not a known one", poni.name,
                 name.empty() ? "Detector" : name);
    }
    parts_.unbinned_pixel[axis] = poni.pixel[axis].value();
    pixel[axis] = parts_.unbinned_pixel[axis] * parts_.binning[axis];
  }
  if (poni.shape) shape = binned(*poni.shape, parts_.binning);
}

bool Detector::has_markers() const {
  if (const auto& own = parts_.definition)
    return own->dummy ? own->dummy == dectris_dummies : recognise(own->shape).has_value();
  return is_known() && parts_.named.model->has_markers;
}

std::optional<std::array<double, 2>> Detector::dummies() const {
  if (!parts_.definition || has_markers()) return std::nullopt;
  const auto& dummy = parts_.definition->dummy;
  // A count of 0 is data, although pyFAI saves it as the dummy of a Lambda.
  return dummy && (*dummy)[0] <= 0 && (*dummy)[1] >= 0 ? std::nullopt : dummy;
}

std::vector<float> Detector::dark() const {
  return parts_.definition ? parts_.definition->dark : std::vector<float>();
}

std::vector<float> Detector::flat() const {
  return parts_.definition ? parts_.definition->flat : std::vector<float>();
}

bool Detector::can_have(Pair frame_shape) const {
  if (!shape || shape == frame_shape || std::ranges::count(other_shapes_, frame_shape) > 0)
    return true;
  if (!parts_.spline) return false;
  // A spline's region may leave a margin, or end at the last pixel's index in place of its edge.
  return std::ranges::all_of(std::array<std::size_t, 2>{0, 1}, [&](std::size_t axis) {
    const auto [first, last] = parts_.spline->region[axis];
    const double side = 1.0 * frame_shape[axis] * parts_.binning[axis];
    return side >= last - first && side <= last + 2 * first + 1;
  });
}

std::string Detector::advice_for(Pair frame_shape) const {
  const Pair whole = parts_.named.shape;
  const Pair factors = binned(whole, frame_shape);
  if (std::ranges::min(factors) < 1 || binned(whole, factors) != frame_shape) return "";
  return fmt::format(
      "; if the frames are binned {0} x {1}, put \"binning\": [{0}, {1}] into its Detector_config",
      factors[0], factors[1]);
}

std::optional<Detector> Detector::recognise(Pair frame_shape) const {
  for (const DetectorModel& model : detector_models()) {
    const auto is_usual = [&](double metres) {
      return std::abs(1e6 * metres / model.micrometres[0] - 1) < 0.01;
    };
    if (!model.has_markers || model.family == "jungfrau" || !std::ranges::all_of(pixel, is_usual))
      continue;
    for (const auto& [member, its_shape] : model.members) {
      if (its_shape != frame_shape) continue;
      std::string found = fmt::format("{} {}", model.family, member);
      found[0] += 'A' - 'a';
      std::ranges::replace(found, 'm', 'M');
      return Detector({.name = "", .detector = found});
    }
  }
  return std::nullopt;
}

Construction Detector::construction_for(Pair frame_shape) const {
  Construction parts = parts_;
  // Frames with all the pixels of a spline or a table are not binned, whatever the PONI file says.
  if ((parts.spline || parts.definition) && frame_shape == parts.named.shape)
    parts.binning = {1, 1};
  return parts;
}

}  // namespace asterism::detector
