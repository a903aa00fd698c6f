#include "operations/fourier/insertion/saved_sums.hpp"

namespace asterism::fourier {

runtime::CheckpointFile::Shape checkpoint_shape(const Problem& problem) {
  return {1, problem.parts() * count_bricks(problem.geometry.radius) * sizeof(Brick) +
                 (problem.options.skip_bad_images
                      ? problem.particles * sizeof(cryo::ImageScreen::Finding)
                      : 0)};
}

void load_sums(const runtime::CheckpointFile& file, std::vector<Sums>& sums,
               cryo::ImageScreen& screen) {
  std::vector<std::span<std::byte>> slabs;
  for (Sums& part : sums) {
    for (runtime::Data<Brick>& slab : part) slabs.push_back(std::as_writable_bytes(slab.to_fill()));
  }
  screen.findings() = unpack_all<cryo::ImageScreen::Finding>(file.load(0, slabs));
}

void save_sums(const std::vector<Sums>& sums, cryo::ImageScreen& screen, std::size_t done,
               runtime::CheckpointFile& file) {
  std::vector<std::span<const std::byte>> slabs;
  for (const Sums& part : sums) {
    for (const runtime::Data<Brick>& slab : part) slabs.push_back(std::as_bytes(slab.fetch()));
  }
  std::vector<cryo::ImageScreen::Finding> skipped = screen.findings();
  std::erase_if(skipped, [](const cryo::ImageScreen::Finding& finding) {
    return finding.kind == cryo::ImageScreen::Finding::Kind::strong_stack;
  });
  slabs.push_back(std::as_bytes(std::span(skipped)));
  file.store(0, done, slabs);
  file.commit();
}

}  // namespace asterism::fourier
