// The stream of benchmarks/placement.py: stream_call BOX IMAGES CALLS REPORT
// It makes a map from that many calls, each with that many images of noise, and prints the
// map's norm.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "asterism/fourier.hpp"

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  const int box = std::stoi(arguments.at(0));
  std::vector<asterism::Particle> particles(std::stoul(arguments.at(1)));
  std::vector<float> images(particles.size() * static_cast<std::size_t>(box * box));
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same work every time
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::ranges::generate(images, [&] { return uniform(random); });

  asterism::RunOptions run;
  run.report = arguments.at(3);
  run.overwrite = true;
  asterism::Runtime runtime;
  asterism::FourierStream stream(runtime, {}, box, run);
  for (int calls = std::stoi(arguments.at(2)); calls > 0; --calls) {
    for (asterism::Particle& particle : particles) {
      particle = {.rot = 180 * uniform(random),
                  .tilt = std::acos(uniform(random)) * 180 / M_PI,
                  .psi = 180 * uniform(random)};
    }
    stream.add(asterism::Array(images, box, box), particles);
  }
  const std::vector<float> map = stream.finish().values;
  std::cout << "norm " << std::sqrt(std::inner_product(map.begin(), map.end(), map.begin(), 0.0))
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
