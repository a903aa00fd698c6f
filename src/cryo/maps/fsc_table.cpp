#include "cryo/maps/fsc.hpp"

#include <fmt/format.h>

namespace asterism::cryo {

std::vector<io::StarColumn> shell_columns(const FscCurve& curve) {
  const bool in_angstrom = curve.pixel_size > 0;
  std::vector<io::StarColumn> columns = {
      {"rlnSpectralIndex", {}, "{:6.0f}"},
      {in_angstrom ? "rlnResolution" : "rlnResolutionInversePixel", {}}};
  if (in_angstrom) columns.push_back({"rlnAngstromResolution", {}});
  for (int shell = 0; shell < std::ssize(curve.shells); ++shell) {
    const double frequency = shell / (curve.box * (in_angstrom ? curve.pixel_size : 1));
    columns[0].values.push_back(shell);
    columns[1].values.push_back(frequency);
    if (in_angstrom) columns[2].values.push_back(shell > 0 ? 1 / frequency : 999);
  }
  return columns;
}

void add_mask_columns(const MaskedFsc& mask, std::vector<io::StarColumn>& columns) {
  columns.push_back({"rlnFourierShellCorrelationUnmaskedMaps", mask.unmasked});
  columns.push_back({"rlnFourierShellCorrelationMaskedMaps", mask.masked});
  columns.push_back(
      {"rlnCorrectedFourierShellCorrelationPhaseRandomizedMaskedMaps", mask.randomised});
}

std::string format_fsc_table(const FscCurve& curve) {
  std::vector<io::StarColumn> columns = shell_columns(curve);
  columns.push_back({"rlnFourierShellCorrelation", curve.shells});
  columns.push_back({"rlnGoldStandardFsc", curve.shells});
  if (const std::optional<MaskedFsc>& mask = curve.with_mask) {
    columns.push_back({"rlnFourierShellCorrelationCorrected", mask->corrected});
    add_mask_columns(*mask, columns);
  }
  return fmt::format("# Asterism {}, FSC table format {}\n{}", version(),
                     curve.pixel_size > 0 && !curve.with_mask ? 1 : 2,
                     io::format_star_loop("fsc", columns));
}

}  // namespace asterism::cryo
