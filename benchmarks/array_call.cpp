// The C++ side of benchmarks/package.py: array_call WIDTH HEIGHT VIEWS REPEATS
// It prints the median seconds of a backprojection from an array of ones into an array.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "asterism/backproject.hpp"

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  const int width = std::stoi(arguments.at(0));
  const int height = std::stoi(arguments.at(1));
  const std::size_t pixels = static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  const std::vector<float> views(pixels * std::stoul(arguments.at(2)), 1);
  std::vector<float> slices(pixels * static_cast<std::size_t>(width));

  asterism::BackprojectOptions options;
  options.scan.input = asterism::Array(views, width, height);
  options.scan.signal = asterism::Signal::line_integrals;
  options.scan.overall_angle = 180;
  options.centre_x = width / 2.0;
  options.into = asterism::View(slices, width, width);

  asterism::Runtime runtime;
  backproject_scan(runtime, options);
  std::vector<double> times(std::stoul(arguments.at(3)));
  for (double& seconds : times) {
    const auto start = std::chrono::steady_clock::now();
    backproject_scan(runtime, options);
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  std::cout << times.at(times.size() / 2) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
