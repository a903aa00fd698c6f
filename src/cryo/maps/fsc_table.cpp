#include "cryo/maps/fsc.hpp"

#include <fmt/format.h>

namespace asterism::cryo {

std::string format_fsc_table(const FscCurve& curve) {
  const bool in_angstrom = curve.pixel_size > 0;
  std::vector<std::pair<const char*, std::vector<double>>> columns = {
      {in_angstrom ? "rlnResolution" : "rlnResolutionInversePixel", {}}};
  if (in_angstrom) columns.push_back({"rlnAngstromResolution", {}});
  for (int shell = 0; shell < std::ssize(curve.shells); ++shell) {
    const double frequency = shell / (curve.box * (in_angstrom ? curve.pixel_size : 1));
    columns[0].second.push_back(frequency);
    if (in_angstrom) columns[1].second.push_back(shell > 0 ? 1 / frequency : 999);
  }
  columns.emplace_back("rlnFourierShellCorrelation", curve.shells);
  columns.emplace_back("rlnGoldStandardFsc", curve.shells);
  if (const std::optional<MaskedFsc>& mask = curve.with_mask) {
    columns.emplace_back("rlnFourierShellCorrelationCorrected", mask->corrected);
    columns.emplace_back("rlnFourierShellCorrelationUnmaskedMaps", mask->unmasked);
    columns.emplace_back("rlnFourierShellCorrelationMaskedMaps", mask->masked);
    columns.emplace_back("rlnCorrectedFourierShellCorrelationPhaseRandomizedMaskedMaps",
                         mask->randomised);
  }

  std::string text =
      fmt::format("# Asterism {}, FSC table format {}\n\ndata_fsc\n\nloop_\n_rlnSpectralIndex #1\n",
                  version(), in_angstrom && !curve.with_mask ? 1 : 2);
  for (int number = 2; const auto& column : columns)
    text += fmt::format("_{} #{}\n", column.first, number++);
  for (std::size_t shell = 0; shell < curve.shells.size(); ++shell) {
    text += fmt::format("{:6}", shell);
    for (const auto& column : columns) text += fmt::format(" {:12.6f}", column.second[shell]);
    text += '\n';
  }
  return text;
}

}  // namespace asterism::cryo
