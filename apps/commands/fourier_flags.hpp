#pragma once

#include <optional>
#include <string>
#include <vector>

#include "asterism/fourier.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// The flags of reconstruct_fourier: Xmipp's, RELION's and ours.
class FourierFlags {
 public:
  FourierFlags(CLI::App& app, Program& program);

  /// Rewrites the spellings that CLI11 cannot take. It notes RELION's spelling of the input.
  Arguments translate(Arguments arguments);

  /// After parsing: the options, with the flags that imply others worked in.
  FourierOptions options(bool is_root);
  RuntimeOptions runtime_options();

 private:
  void spell_options();
  void add_peer_flags();
  void add_resource_flags();

  [[nodiscard]] bool given(const std::string& flag) const { return app_.count(flag) > 0; }
  void resolve_peer();
  void resolve_interpolation();
  void resolve_ctf();

  CLI::App& app_;
  Console& console_;
  Flags flags_;
  FourierOptions options_;
  EwaldOptions ewald_;
  std::string interpolation_;
  std::string ctf_mode_;
  std::vector<double> padding_;
  std::vector<double> blob_;
  int iterations_ = 1;
  int verbosity_ = 1;

  std::vector<std::string> threads_;
  std::vector<int> devices_;
  int gpu_count_ = 0;
};

}  // namespace asterism::apps
