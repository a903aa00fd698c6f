#include "pipeline/advice.hpp"

#include <array>
#include <map>

namespace asterism::pipeline {

std::string advise(const io::Finding& finding, std::string_view angles_option) {
  using enum io::Finding::Cause;
  if (finding.cause == unknown_layout) {
    const std::array kinds = {"frames, for `scan.input`", "angles, for `scan.angles`",
                              "image keys, for `scan.image_keys`"};
    std::string text = finding.what();
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      if (!finding.details.at(i).empty())
        text += fmt::format(". These look like {}: {}", kinds.at(i), finding.details[i]);
    }
    return text;
  }
  const std::string passthrough =
      "; give the job's passthrough file with `passthrough`, or export the particles with all "
      "their results";
  // {0} is what was found, {1} its detail, and {2} the option for angles.
  const std::map<io::Finding::Cause, std::string> forms = {
      {other, "{0}"},
      {no_weights, "{0} for `use_weights` or `use_figure_of_merit`"},
      {weight_column, "{0}, which `use_weights` needs"},
      {merit_column, "{0}, which `use_figure_of_merit` needs"},
      {half_column, "{0}, which `subset` needs"},
      {class_column, "{0}, which `class_number` needs"},
      {classes_column, "{0}, which `each_class` needs"},
      {no_tomograms, "{0}; give their optimisation set as `input`, or add `tomograms`"},
      {no_tilt_stacks, "{0}; `cut_box` cuts the particles from the tilt series"},
      {no_series, "{0}, as in Warp's exports; leave out `cut_box` to use the particles' stacks"},
      {ctf_column, "{0}, which the CTF, unless `ctf = off` is given, needs"},
      {uid_field, "{0}, which `passthrough` needs"},
      {half_field, "{0}, which `subset` needs" + passthrough},
      {class_field, "{0}, which `class_number` or `each_class` needs" + passthrough},
      {other_field, "{0}, which {1} needs" + passthrough},
      {voltage, "{0}, or `ctf = off`"},
      {no_pixel_size, "{0}; give it with `image_pixel_size`"},
      {no_halves, "{0}, so `subset` has no half to take; `half_maps` splits it"},
      {two_stacks, "{0}; name the folder to start from with `data_folder`"},
      {some_halves, "{0}, or `half_maps` with `ignored_columns` {1} to split anew"},
      {unsupported_column, "{0}; `ignored_columns` {1} goes on without it"},
      {angle_column, "{0}, as in {2} {1}"},
      {angles_name, "{2} is {0}"},
      {keys_name, "`scan.image_keys` is {0}"},
      {channel, "{0}; pick one with `frames.channel`"}};
  return fmt::format(fmt::runtime(forms.at(finding.cause)), finding.what(),
                     finding.details.empty() ? "" : finding.details[0], angles_option);
}

}  // namespace asterism::pipeline
