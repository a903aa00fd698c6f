#include "members.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace asterism::python {
namespace {

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

/// Python's annotation for a member's type.
template <class T>
const char* type_name() {
  using std::is_same_v;
  if constexpr (is_optional<T>) return type_name<typename T::value_type>();
  if (is_same_v<T, bool>) return "bool";
  if (std::is_integral_v<T>) return "int";
  if (is_same_v<T, double>) return "float";
  if (is_same_v<T, Input>) return "Source";
  if (is_same_v<T, Range>) return "Range";
  if (is_same_v<T, std::array<int, 2>>) return "tuple[int, int]";
  if (is_same_v<T, std::array<double, 2>>) return "tuple[float, float]";
  return is_same_v<T, std::string> || is_same_v<T, std::filesystem::path> ? "Name" : "Names";
}

template <class T>
void assign(T& member, nb::handle value, const std::string& name) {
  if constexpr (is_optional<T>) {
    assign(member.emplace(), value, name);
  } else if constexpr (std::is_same_v<T, std::string>) {
    member = nb::cast<std::filesystem::path>(value).string();
  } else if constexpr (std::is_same_v<T, Range>) {
    const auto [from, to, step] = nb::cast<std::array<double, 3>>(value);
    member = {from, to, step};
  } else if (!nb::try_cast(value, member)) {
    throw InputError("`" + name + "` cannot be " + nb::repr(value).c_str());
  }
}

/// Gives a struct's members the values of a dict, and refuses a key that is none of them.
class Fields {
 public:
  Fields(nb::handle values, std::string name)
      : rest_(nb::borrow<nb::dict>(values.attr("copy")())), name_(std::move(name)) {}

  template <class T>
  Fields& take(const char* key, T& member) {
    known_ += (known_.empty() ? "" : ", ") + std::string(key);
    if (const nb::object value = rest_.attr("pop")(key, nb::none()); !value.is_none())
      if (!nb::try_cast(value, member))
        throw InputError(name_ + " cannot have " + nb::repr(value).c_str() + " as its " + key);
    return *this;
  }

  void finish() const {
    if (rest_.empty()) return;
    throw InputError(name_ + " has the key " + nb::repr(rest_.keys()[0]).c_str() +
                     "; expected any of " + known_);
  }

 private:
  nb::dict rest_;
  std::string name_;
  std::string known_;
};

Optics optics_from(nb::handle values) {
  Optics o;
  Fields(values, "`optics_groups`")
      .take("kilovolts", o.kilovolts)
      .take("cs_millimetres", o.cs_millimetres)
      .take("amplitude_contrast", o.amplitude_contrast)
      .take("pixel_size", o.pixel_size)
      .take("beam_tilt", o.beam_tilt)
      .take("odd_zernike", o.odd_zernike)
      .take("even_zernike", o.even_zernike)
      .take("magnification", o.magnification)
      .finish();
  return o;
}

Poni calibration_from(nb::handle values) {
  Poni p;
  Fields(values, "`calibration`")
      .take("distance", p.distance)
      .take("poni", p.poni)
      .take("rotation", p.rotation)
      .take("wavelength", p.wavelength)
      .take("detector", p.detector)
      .take("pixel", p.pixel)
      .take("shape", p.shape)
      .take("orientation", p.orientation)
      .take("binning", p.binning)
      .take("spline", p.spline)
      .take("x_offset_file", p.x_offset_file)
      .take("y_offset_file", p.y_offset_file)
      .take("detector_file", p.detector_file)
      .take("radius", p.radius)
      .finish();
  return p;
}

}  // namespace

nb::object Members::find(const std::string& member) const {
  return values_.get(member.c_str(), nb::handle());
}

Input Members::input_from(nb::handle value, const std::string& member) {
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::filesystem::path>(value);
  Input input = call_.arrays.read(value, "`" + member + "`");
  // The main input keeps the name that outputs' headers give to an array.
  if (member != "scan.input" && member != "frames.inputs") input.name = "`" + member + "`";
  return input;
}

void Members::fill(const OptionTable& table, const std::string& prefix) {
  for (const Option& row : table) {
    const std::string name = prefix + row.member;
    const nb::object value = find(name);
    if (!value.is_valid()) continue;
    std::visit(
        [&]<class T>(const T& member) {
          if constexpr (std::is_same_v<T, Choice>) {
            const auto word = std::ranges::find(member.words, nb::cast<std::string_view>(value));
            member.choose(static_cast<std::size_t>(word - member.words.begin()));
          } else if constexpr (std::is_same_v<T, Input*>) {
            *member = input_from(value, name);
          } else if constexpr (std::is_pointer_v<T>) {
            assign(*member, value, name);
          }
        },
        row.value);
  }
}

void Members::fill(Destination& destination, const std::string& member) {
  if (find(member).is_valid()) destination = call_.destination(member);
}

void Members::fill(std::vector<Particle>& particles, std::vector<Optics>& optics_groups) {
  if (const nb::object columns = find("particles"); columns.is_valid())
    particles = particles_from(columns);
  for (const nb::handle group : values_.get("optics_groups", nb::list()))
    optics_groups.push_back(optics_from(group));
}

void Members::fill(ScanOptions& scan) {
  std::vector<std::array<int, 3>> ranges;
  if (const nb::object views = find("scan.views"); views.is_valid())
    assign(ranges, views, "scan.views");
  for (const auto& [from, to, step] : ranges) scan.views.push_back({from, to, step});
}

void Members::fill(std::vector<Input>& inputs, const std::string& member) {
  const nb::object values = find(member);
  if (!values.is_valid()) return;
  inputs.clear();
  for (const nb::handle value : values) inputs.push_back(input_from(value, member));
}

void Members::fill(FrameOptions& frames) {
  fill(frames.inputs, "frames.inputs");
  fill(frames.more_masks, "frames.more_masks");
}

void Members::fill(std::optional<Poni>& calibration) {
  if (const nb::object values = find("calibration"); values.is_valid())
    calibration = calibration_from(values);
}

void Members::fill(FourierOptions& o) {
  fill(options_of(o));
  if (find("ewald").is_valid()) fill(options_of(o.ewald.emplace()), "ewald.");
  fill(o.particles, o.optics_groups);
  if (const nb::object images = find("images"); images.is_valid())
    o.images = call_.arrays.read(images, "`images`");
  if (const nb::object shells = find("fsc"); shells.is_valid()) assign(o.fsc, shells, "fsc");
  fill(o.into, "into");
  fill(o.halves_into[0], "half1_into");
  fill(o.halves_into[1], "half2_into");
}

void Members::fill(BackprojectOptions& o) {
  fill(options_of(o));
  fill(o.scan);
  fill(o.into, "into");
}

void Members::fill(SartOptions& o) {
  fill(options_of(o));
  fill(o.scan);
  if (const nb::object order = find("view_order"); order.is_valid())
    assign(o.view_order, order, "view_order");
  if (!o.order_file.empty()) o.order = ViewOrder::from_file;
  fill(o.into, "into");
}

void Members::fill(SolveOptions& o) {
  fill(options_of(o));
  fill(o.scan);
  fill(o.into, "into");
}

void Members::fill(ForwardOptions& o) {
  fill(options_of(o));
  fill(o.into, "into");
}

void Members::fill(IntegrateOptions& o) {
  if (const nb::object file = find("config"); file.is_valid())
    o = read_pyfai_config(nb::cast<std::filesystem::path>(file));
  if (find("poni").is_valid() || find("calibration").is_valid()) {
    o.poni.clear();
    o.calibration.reset();
  }
  fill(options_of(o));
  if (const nb::object files = find("more_ponis"); files.is_valid())
    assign(o.more_ponis, files, "more_ponis");
  for (const nb::handle values : values_.get("more_calibrations", nb::list()))
    o.more_calibrations.push_back(calibration_from(values));
  fill(o.more_darks, "more_darks");
  fill(o.more_flats, "more_flats");
  fill(o.more_monitors, "more_monitors");
  fill(o.more_variances, "more_variances");
  fill(o.frames);
  fill(o.calibration);
  fill(o.into, "into");
  fill(o.errors_into, "errors_into");
}

void Members::fill(RegridOptions& o) {
  fill(options_of(o));
  fill(o.frames);
  fill(o.calibration);
  const auto take = [&](const char* name, auto& member) {
    if (const nb::object value = find(name); value.is_valid()) assign(member, value, name);
  };
  take("shape", o.shape);
  take("voxel_size", o.voxel_size);
  take("centre", o.centre);
  take("find_centre", o.find_centre);
  fill(o.into, "into");
  fill(o.counts_into, "counts_into");
}

void Members::fill(FscOptions& o) { fill(options_of(o)); }

void Members::fill(PostprocessOptions& o) {
  fill(options_of(o));
  fill(o.into, "into");
  fill(o.masked_into, "masked_into");
  fill(o.mask_into, "mask_into");
}

void Members::fill(MaskOptions& o) {
  fill(options_of(o));
  fill(o.into, "into");
}

void Members::fill(ProjectOptions& o) {
  fill(options_of(o));
  fill(o.particles, o.optics_groups);
  fill(o.into, "into");
}

RunOptions Members::run_options() {
  RunOptions run = call_.run_options();
  fill(options_of(run));
  return run;
}

RuntimeOptions runtime_options(nb::handle values) {
  RuntimeOptions o;
  std::optional<bool> is_cuda;
  Fields(values, "a Runtime")
      .take("cpu_workers", o.cpu_workers)
      .take("gpus", o.gpus)
      .take("use_gpus", o.use_gpus)
      .take("is_cuda", is_cuda)
      .take("scheduler", o.scheduler)
      .take("memory_limit", o.memory_limit)
      .take("cache_folder", o.cache_folder)
      .take("cufft_folder", o.cufft_folder)
      .take("communicator", o.communicator)
      .finish();
  if (is_cuda) o.device = *is_cuda ? DeviceKind::cuda : DeviceKind::cpu;
  return o;
}

std::vector<Particle> particles_from(nb::handle columns) {
  std::vector<Particle> particles(nb::len(nb::object(columns["rot"])));
  const auto take = [&]<class T>(const char* name, T Particle::*member) {
    const nb::object given = nb::borrow<nb::dict>(columns).get(name, nb::handle());
    if (!given.is_valid()) return;
    const auto column = nb::cast<nb::ndarray<const double, nb::ndim<1>, nb::device::cpu>>(given);
    for (std::size_t i = 0; i < particles.size(); ++i)
      particles[i].*member = static_cast<T>(column(i));
  };
  take("rot", &Particle::rot);
  take("tilt", &Particle::tilt);
  take("psi", &Particle::psi);
  take("shift_x", &Particle::shift_x);
  take("shift_y", &Particle::shift_y);
  take("defocus_u", &Particle::defocus_u);
  take("defocus_v", &Particle::defocus_v);
  take("defocus_angle", &Particle::defocus_angle);
  take("phase_shift", &Particle::phase_shift);
  take("weight", &Particle::weight);
  take("half", &Particle::half);
  take("optics_group", &Particle::optics_group);
  take("b_factor", &Particle::b_factor);
  take("scale", &Particle::scale);
  take("class_number", &Particle::class_number);
  return particles;
}

nb::list describe(const OptionTable& table, const std::string& prefix) {
  using namespace nb::literals;
  nb::list rows;
  for (const Option& row : table) {
    const Choice* const choice = std::get_if<Choice>(&row.value);
    const char* const type = std::visit(
        []<class T>(const T&) {
          if constexpr (std::is_pointer_v<T>) return type_name<std::remove_pointer_t<T>>();
          return "bool";
        },
        row.value);
    rows.append(record("member"_a = prefix + row.member, "flags"_a = row.flags, "type"_a = type,
                       "words"_a = choice != nullptr ? choice->words : decltype(choice->words)(),
                       "help"_a = row.help.empty() ? "" : describe_option(row),
                       "range"_a = describe_range(row), "default"_a = describe_default(row),
                       "alone"_a = row.details.alone, "is_negated"_a = row.details.is_negated));
  }
  return rows;
}

}  // namespace asterism::python
