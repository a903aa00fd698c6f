#pragma once

#include <numbers>
#include <random>

#include "support/call.hpp"
#include "support/jobs/small_scan.hpp"

// Scans whose line integrals are known exactly, and the means to spoil them.

namespace support {

/// With a `z`, it is a ball. Without, it is a rod along the axis.
struct Ball {
  double x;
  double y;
  double radius;
  double attenuation;
  std::optional<double> z{};
};

struct BallScan {
  int width = 64;
  int height = 1;
  double centre = 33.3;
  std::vector<double> angles = even_angles(90, 180);
  std::vector<Ball> balls = {{0, 0, 22, 0.02}, {9, 5, 5, 0.02}, {-7, -10, 3, 0.04}};
  /// From the axis to the source, with the detector at the axis; 0 for a parallel beam.
  double source = 0;

  [[nodiscard]] Stack line_integrals() const {
    constexpr int samples = 2;
    Stack lines{width, height,
                std::vector<double>(angles.size() * static_cast<std::size_t>(width * height))};
    double* out = lines.values.data();
    for (std::size_t row = 0; row < angles.size() * static_cast<std::size_t>(height);
         ++row, out += width) {
      const double radians =
          angles[row / static_cast<std::size_t>(height)] * std::numbers::pi / 180;
      const double v = static_cast<int>(row) % height + 0.5 - height / 2.0;
      for (const Ball& ball : balls) {
        const double across = ball.x * std::cos(radians) + ball.y * std::sin(radians);
        const double depth = source + ball.y * std::cos(radians) - ball.x * std::sin(radians);
        const double room = ball.radius * ball.radius - std::pow(v - ball.z.value_or(v), 2);
        for (int i = 0; i < samples * width; ++i) {
          const double u = (i + 0.5) / samples - centre;
          const double miss =
              source > 0 ? (u * depth - across * source) / std::hypot(u, source) : u - across;
          if (miss * miss < room)
            out[i / samples] += 2 * ball.attenuation * std::sqrt(room - miss * miss) / samples;
        }
      }
    }
    return lines;
  }
};

inline Stack with_noise(Stack stack, double deviation, unsigned seed = 7) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, deviation);
  for (double& value : stack.values) value += noise(random);
  return stack;
}

/// Above a dark of 100, with shot noise unless the seed is 0.
inline Stack counts_of(Stack lines, double beam = 20000, unsigned seed = 0) {
  std::mt19937 random(seed);
  for (double& value : lines.values) {
    const double mean = beam * std::exp(-value);
    value = 100 + (seed == 0 ? std::round(mean) : std::poisson_distribution<int>(mean)(random));
  }
  return lines;
}

inline Stack filled(int width, int height, int pages, double value) {
  return {width, height, std::vector(static_cast<std::size_t>(width * height * pages), value)};
}

inline Stack joined(const std::vector<Stack>& parts) {
  Stack all{parts[0].width, parts[0].height, {}};
  for (const Stack& part : parts)
    all.values.insert(all.values.end(), part.values.begin(), part.values.end());
  return all;
}

/// A stack of this shape, whose values are `value(page, row, column)`.
template <class Value>
Stack make_stack(int width, int height, int pages, Value value) {
  Stack stack = filled(width, height, pages, 0);
  for (int i = 0; i < width * height * pages; ++i)
    stack.values.data()[i] = value(i / width / height, i / width % height, i % width);
  return stack;
}

inline void write_angles(const fs::path& path, const std::vector<double>& angles,
                         double factor = 1) {
  std::string text;
  for (const double angle : angles) text += fmt::format("{}\n", factor * angle);
  write_file(path, text);
}

/// A scratch folder, and runs whose output is kept.
class ScanRuns : public testing::Test {
 protected:
  /// Runs a command of asterism that must succeed, and returns its slices.
  Stack slices(const std::string& line) {
    fs::remove("out.tif");
    last = run(variables + " asterism " + line + " -o out.tif");
    if (last.status != 0) throw std::runtime_error(line + '\n' + last.err);
    return read_tiff("out.tif");
  }

  /// The same for a run that must have nothing to warn of.
  Stack clean_slices(const std::string& line) { return slices(line + " --strict"); }

  [[nodiscard]] double printed(const std::string& name) const {
    return std::stod(last.out.substr(last.out.find(name + ": ") + name.size() + 2));
  }

  static void expect_refused(const std::string& line, const std::vector<std::string>& parts) {
    expect_refusal("asterism " + line + " -o refused.tif", parts);
  }

  std::string variables;
  Outcome last{};

 private:
  Scratch scratch_;
};

}  // namespace support
