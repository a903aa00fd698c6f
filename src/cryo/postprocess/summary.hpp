#pragma once

#include "base/files/output_plan.hpp"
#include "cryo/postprocess/sharpening.hpp"

// The table and the picture that describe a post-processed map.
namespace asterism::cryo {

inline const OutputKind summary_table_kind{"a table of post-processing",
                                           {"# Asterism, postprocess table"}};
inline const OutputKind summary_picture_kind{"a picture of post-processing", {"; Guinier plot: B"}};

/// What the table says beside the curves.
struct SummaryFacts {
  std::array<std::string, 2> halves;
  std::string map;
  /// These count only with a mask.
  std::string mask;
  std::string masked_map;
  double mask_share = 1;
  std::size_t first_random_shell = 0;
};

/// As RELION's postprocess.star.
std::string format_summary(const PostprocessResult& result, const GuinierPlot& plot,
                           const SummaryFacts& facts);

/// An SVG of the FSC curves and the Guinier plot.
std::string draw_summary(const PostprocessResult& result, const GuinierPlot& plot,
                         const std::string& title);

}  // namespace asterism::cryo
