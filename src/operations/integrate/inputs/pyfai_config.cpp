#include <fmt/ranges.h>

#include "asterism/integrate.hpp"
#include "base/fail.hpp"
#include "io/beamline/json_settings.hpp"
#include "io/beamline/poni.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism {
namespace {

namespace fs = std::filesystem;
using io::JsonSettings;
using nlohmann::json;

/// The reader of pyFAI-integrate's settings, in versions 1 to 5.
class ConfigReader {
 public:
  explicit ConfigReader(const fs::path& file)
      : settings_(io::read_json_settings(file)), extra_(settings_.object("extra_options")) {
    options_.config_source = file;
  }

  IntegrateOptions read() {
    if (const int version = settings_.count("version").value_or(1); version > 5)
      settings_.refuse("version", version, "1 to 5");
    if (const auto kind = settings_.text("integrator_class"); kind && kind != "AzimuthalIntegrator")
      settings_.refuse("integrator_class", *kind, "AzimuthalIntegrator");
    drop_what_is_switched_off();
    read_calibration();
    read_bins();
    read_corrections();
    read_errors();
    read_method();
    // These say where and how fast pyFAI computes, not what.
    settings_.drop({"application", "opencl_device", "do_OpenCL", "shape"});
    extra_.drop({"safe", "metadata"});
    settings_.refuse_rest();
    extra_.refuse_rest();
    return options_;
  }

 private:
  void drop_what_is_switched_off() {
    const std::vector<std::pair<const char*, std::vector<std::string>>> switches = {
        {"do_mask", {"mask_file"}},
        {"do_dark", {"dark_current"}},
        {"do_flat", {"flat_field"}},
        {"do_polarization",
         {"polarization_description", "polarization_factor", "polarization_offset"}},
        {"do_dummy", {"val_dummy", "delta_dummy"}},
        {"do_2D", {"nbpt_azim"}},
        {"do_radial_range", {"radial_range", "radial_range_min", "radial_range_max"}},
        {"do_azimuthal_range", {"azimuth_range", "azimuth_range_min", "azimuth_range_max"}}};
    for (const auto& [old_name, name] : {std::pair("do_azimuth_range", "do_azimuthal_range"),
                                         {"azimuthal_range_min", "azimuth_range_min"},
                                         {"azimuthal_range_max", "azimuth_range_max"},
                                         {"integrator_name", "integrator_method"},
                                         {"do_solid_angle", "correct_solid_angle"},
                                         {"mask_image", "mask_file"},
                                         {"dark_current_image", "dark_current"},
                                         {"flat_field_image", "flat_field"},
                                         {"dummy", "val_dummy"}})
      settings_.rename(old_name, name);
    for (const auto& [name, keys] : switches) {
      if (settings_.flag(name) == false) settings_.drop(keys);
    }
  }

  // Names are tried in the working directory, and then beside the settings.
  [[nodiscard]] std::string find_file(const std::string& name) const {
    const fs::path beside = options_.config_source.parent_path() / name;
    std::error_code absent;
    const bool is_beside = !fs::exists(io::Hdf5Name(name).file, absent) &&
                           fs::exists(io::Hdf5Name(beside).file, absent);
    return is_beside ? beside.string() : name;
  }

  // Up to version 3, the keys of the calibration stand among the others, and override its file.
  void read_calibration() {
    io::PoniItems items;
    const json given = settings_.take("poni");
    const auto add = [&](const std::string& key, const json& value) {
      if (!value.is_null())
        items.emplace_back(key, value.is_string() ? value.get<std::string>() : value.dump());
    };
    if (given.is_object()) {
      for (const auto& [key, value] : given.items()) add(key, value);
    } else if (!given.is_null() && !given.is_string()) {
      settings_.refuse("poni", given, "a calibration or the name of its file");
    }
    for (const char* key : {"poni_version", "detector", "detector_config", "dist", "poni1", "poni2",
                            "rot1", "rot2", "rot3", "wavelength", "splineFile", "splinefile"})
      add(key, settings_.take(key));
    add("pixelsize1", settings_.take("pixel1"));
    add("pixelsize2", settings_.take("pixel2"));
    const bool has_all = std::ranges::count(items, "dist", &io::PoniItems::value_type::first) > 0;
    const std::string file =
        given.is_string() && !given.get<std::string>().empty() && !has_all ? find_file(given) : "";
    if (items.empty()) {
      options_.poni = file;
    } else {
      options_.calibration = io::read_poni(file, options_.config_source, items);
    }
  }

  // pyFAI passes over a range with an open end.
  std::optional<std::array<double, 2>> read_range(const std::string& key) {
    json ends = settings_.take(key);
    if (const json extra = extra_.take(key); ends.is_null()) ends = extra;
    const json from = settings_.take(key + "_min");
    const json to = settings_.take(key + "_max");
    if (ends.is_null()) ends = {from, to};
    if (!ends.is_array() || ends.size() != 2) settings_.refuse(key, ends, "two numbers");
    if (ends[0].is_null() || ends[1].is_null()) return std::nullopt;
    if (!ends[0].is_number() || !ends[1].is_number()) settings_.refuse(key, ends, "two numbers");
    return ends.get<std::array<double, 2>>();
  }

  void read_bins() {
    options_.unit = settings_.text("unit").value_or("2th_deg");
    options_.radial_bins = settings_.count("nbpt_rad").value_or(options_.radial_bins);
    if (const auto bins = settings_.count("nbpt_azim"); bins > 1) options_.azimuthal_bins = bins;
    options_.radial_range = read_range("radial_range");
    options_.azimuth_range = read_range("azimuth_range");
    starts_at_zero_ = settings_.flag("chi_discontinuity_at_0").value_or(false);
  }

  void read_images(const char* key, Input& first, std::vector<Input>& more) {
    for (const std::string& name : settings_.names(key))
      (first.empty() ? first : more.emplace_back()) = find_file(name);
  }

  void read_polarization() {
    json factor = settings_.take("polarization_description");
    if (const json older = settings_.take("polarization_factor"); factor.is_null()) factor = older;
    json offset = settings_.take("polarization_offset");
    if (factor.is_array() && factor.size() == 2) {
      offset = factor[1];
      factor = json(factor[0]);
    }
    if (factor.is_null()) return;
    if (!factor.is_number())
      settings_.refuse("polarization_description", factor, "a factor and an offset");
    if (!offset.is_null() && offset != 0)
      settings_.refuse("the offset in polarization_description", offset, "0");
    options_.polarization = factor.get<double>();
  }

  void read_corrections() {
    IntegrateOptions& o = options_;
    read_images("mask_file", o.frames.mask, o.frames.more_masks);
    read_images("dark_current", o.dark, o.more_darks);
    read_images("flat_field", o.flat, o.more_flats);
    read_polarization();
    o.solid_angle = settings_.flag("correct_solid_angle").value_or(true);
    if (const auto factor = settings_.number("normalization_factor"); factor.value_or(0) != 0)
      o.normalization_factor = *factor;
    o.monitor = settings_.text("monitor_name").value_or("");
    // pyFAI writes a counter or a motor of an EDF header with its list's name in front.
    if (o.monitor.name.starts_with("counter/") || o.monitor.name.starts_with("motor/"))
      o.monitor.name.erase(0, o.monitor.name.find('/') + 1);
    o.frames.dummy = settings_.number("val_dummy");
    if (const auto reach = settings_.number("delta_dummy"); o.frames.dummy)
      o.frames.delta_dummy = reach;
    o.empty = o.frames.dummy.value_or(0);
  }

  void read_errors() {
    json model = settings_.take("error_model");
    if (const json extra = extra_.take("error_model"); model.is_null() || model == "no")
      model = extra;
    if (settings_.flag("do_poisson") == true) model = "poisson";
    const std::array<std::string, 5> names = {"no", "variance", "poisson", "azimuthal", "hybrid"};
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (model != i &&
          !(model.is_string() && io::lower_case(model.get<std::string>()) == names[i]))
        continue;
      if (i >= 2) options_.error_model = static_cast<ErrorModel>(i - 2);
      return;
    }
    if (!model.is_null())
      settings_.refuse("error_model", model, fmt::format("one of {}", fmt::join(names, ", ")));
  }

  // A list names the splitting first, or after the dimension. A text has it anywhere.
  std::optional<Splitting> read_splitting() {
    const json method = settings_.take("method");
    const json own =
        method.is_array() && !method.empty() ? method[method.size() == 5 ? 1 : 0] : method;
    if (own.is_null() || own == "*") return std::nullopt;
    if (!own.is_string()) settings_.refuse("method", method, "a splitting and an engine");
    const std::string text = io::lower_case(own.get<std::string>());
    const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
    if (has("bbox")) return Splitting::bounding_box;
    if (has("full") || has("splitpixel")) return Splitting::full;
    if (has("no") || text == "numpy" || text == "cython") return Splitting::none;
    if (method.is_array()) settings_.refuse("method", method, "the splitting no, bbox or full");
    return std::nullopt;
  }

  void read_method() {
    IntegrateOptions& o = options_;
    o.splitting = read_splitting();
    std::string name = settings_.text("integrator_method").value_or("integrate1d");
    if (name == "sigma_clip" || name == "sigma_clip_ng") {
      o.sigma_clip = extra_.number("thres").value_or(5);
      o.clip_rounds = extra_.count("max_iter");
    } else if (name == "medfilt1d_ng") {
      o.median = true;
      o.error_model.reset();
      if (const json share = extra_.take("percentile"); !share.is_null() && share != 50)
        extra_.refuse("percentile", share, "50");
    } else if (name == "integrate_radial") {
      if (o.unit != "chi_deg") settings_.refuse("unit", o.unit, "chi_deg");
      o.unit = extra_.text("radial_unit").value_or("q_nm^-1");
      o.azimuthal_bins = std::exchange(o.radial_bins, 1);
      extra_.drop({"npt_rad"});
    } else {
      if (name.ends_with("_ng")) name.resize(name.size() - 3);
      if (name != "integrate1d" && name != "integrate2d") {
        settings_.refuse("integrator_method", name,
                         "integrate1d, integrate2d, integrate_radial, sigma_clip or medfilt1d_ng");
      }
    }
    if (starts_at_zero_ && o.azimuthal_bins && !o.azimuth_range) o.azimuth_range = {0, 360};
  }

  JsonSettings settings_;
  JsonSettings extra_;
  IntegrateOptions options_;
  bool starts_at_zero_ = false;
};

}  // namespace

IntegrateOptions read_pyfai_config(const fs::path& file) { return ConfigReader(file).read(); }

}  // namespace asterism
