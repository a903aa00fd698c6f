#include "runtime/models/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace asterism::runtime {
namespace {

constexpr int starpu_layout = 45;
constexpr double microsecond = 1e-6;
// StarPU's two regression fits and its count of multiple-regression terms, all unused.
constexpr std::string_view no_regressions = "0\t0\t0\t0\tnan\tnan\t0\t0\t0\nnan\tnan\tnan\n0\n";
constexpr int regression_fields = 13;

std::string format_curve(const CostCurve& curve) {
  std::string text =
      fmt::format("# entries\n{}\n# regressions\n{}", curve.points().size(), no_regressions);
  text += "# size class\twork\tflops\tmean (us)\tdeviation\tsum\tsum of squares\tsamples\n";
  for (const auto& [size_class, timing] : curve.points()) {
    const double mean = timing.seconds / microsecond;
    text += fmt::format("{:08x}\t{:.0f}\t0\t{:e}\t0\t{:e}\t{:e}\t{}\n", size_class,
                        std::max(timing.work, 1.0), mean, mean * timing.samples,
                        mean * mean * timing.samples, timing.samples);
  }
  return text;
}

std::istringstream without_comments(std::string_view text) {
  std::istringstream lines{std::string(text)};
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) kept += line + '\n';
  }
  std::istringstream fields(kept);
  fields.imbue(std::locale::classic());
  return fields;
}

void skip(std::istream& fields, int count) {
  std::string ignored;
  for (int i = 0; i < count; ++i) fields >> ignored;
}

CostCurve parse_curve(std::istream& fields) {
  CostCurve curve;
  int entries = 0;
  fields >> entries;
  skip(fields, regression_fields);
  for (int i = 0; i < entries && fields; ++i) {
    Timing timing;
    skip(fields, 1);
    fields >> timing.work;
    skip(fields, 1);
    fields >> timing.seconds;
    skip(fields, 3);
    fields >> timing.samples;
    timing.seconds *= microsecond;
    if (timing.work > 0 && timing.seconds > 0) curve.set(timing);
  }
  return curve;
}

}  // namespace

std::string format_model(const CurvesByPlacement& curves, DeviceKind device) {
  std::map<int, int> implementations;
  for (const auto& [key, curve] : curves) implementations[key.first] = key.second + 1;

  std::string text = fmt::format("# StarPU model layout\n{}\n# architectures\n{}\n", starpu_layout,
                                 implementations.size());
  for (const auto& [team_size, count] : implementations) {
    text += fmt::format("# devices, type, number, cores\n1\n{}\n0\n{}\n# implementations\n{}\n",
                        device == DeviceKind::cpu ? 0 : 1, team_size, count);
    for (int implementation = 0; implementation < count; ++implementation) {
      const auto found = curves.find({team_size, implementation});
      text += format_curve(found != curves.end() ? found->second : CostCurve());
    }
  }
  return text;
}

CurvesByPlacement parse_model(std::string_view text) {
  std::istringstream fields = without_comments(text);
  int layout = 0;
  int architectures = 0;
  fields >> layout >> architectures;
  if (layout != starpu_layout) return {};

  CurvesByPlacement curves;
  for (int i = 0; i < architectures && fields; ++i) {
    int team_size = 0;
    int implementations = 0;
    skip(fields, 3);
    fields >> team_size >> implementations;
    for (int implementation = 0; implementation < implementations && fields; ++implementation) {
      CostCurve curve = parse_curve(fields);
      if (!curve.empty()) curves[{team_size, implementation}] = std::move(curve);
    }
  }
  return fields ? curves : CurvesByPlacement();
}

}  // namespace asterism::runtime
