// Scans far larger than a test could reconstruct.

#include "operations/backproject/plan.hpp"

#include "support/jobs/small_scan.hpp"

namespace {

namespace bp = asterism::backproject;
constexpr double gibibyte = 1 << 30;

asterism::scan::Scan empty_scan(int width, int height, int views) {
  support::write_file("empty", "");
  const auto frames = asterism::io::open_plain_frames(
      "frames", "empty", {width, height, views, asterism::io::PixelType::uint16});
  return {.width = width,
          .height = height,
          .angles = support::even_angles(views, 360),
          .pages = asterism::io::FrameSet::all_of(frames)};
}

void expect_a_fit(int side, double tilt, bool rings, double host, double gpu) {
  SCOPED_TRACE(
      fmt::format("side {}, tilt {}, rings {}, host {}, GPU {}", side, tilt, rings, host, gpu));
  asterism::scan::Scan scan = empty_scan(side, 1024, 512);
  if (rings) scan.ring_window = 21;
  const asterism::BackprojectOptions options{.lamino_angle = tilt,
                                             .region = asterism::Range{-100, 100, 1}};
  const bp::SliceStack geometry(options, scan, side / 2.0);
  const asterism::runtime::Machine machine{
      .cpu_workers = 8,
      .team_sizes = {1, 8},
      .gpus = {{.memory = static_cast<std::size_t>(gpu * gibibyte)}}};
  const bp::Plan plan = bp::cut_into_passes({machine, static_cast<std::size_t>(host * gibibyte)},
                                            options, scan, geometry);

  int slices = 0;
  double slab = 0;
  double lines = 0;
  double filtered = 0;
  for (const bp::SlicePass& pass : plan.passes) {
    for (const asterism::Span& part : pass.slabs) {
      EXPECT_EQ(part.first, std::exchange(slices, part.end()));
      slab = std::max(slab, static_cast<double>(part.size() * geometry.slice_size()));
    }
    for (const bp::ViewBlock& block : pass.blocks) {
      lines = std::max(lines, 1.0 * block.source.views.count * block.source.rows.count * side);
      filtered = std::max(filtered, static_cast<double>(block.layout.size()));
    }
  }
  EXPECT_EQ(slices, 200);
  EXPECT_LT(std::max({slab, lines, filtered}), 0x1p32);
  EXPECT_LT(4 * slab * plan.slabs_held + (6 * lines + 4 * filtered) * plan.blocks_in_flight,
            host * gibibyte);
  EXPECT_LE(4 * (slab + filtered), gpu * gibibyte / 2);
}

TEST(BackprojectPlan, FitsTheHostAndTheGpuAtAnyWidth) {
  const support::Scratch scratch;
  for (const int side : {2048, 8192, 20000}) {
    for (const auto& [host, gpu] : {std::pair(32.0, 16.0), {1000, 140}}) {
      for (const bool rings : {false, true}) {
        expect_a_fit(side, 90, rings, host, gpu);
        expect_a_fit(side, 60, rings, host, gpu);
      }
    }
  }
}

int longest_piece(int views, double tilt) {
  const asterism::scan::Scan scan = empty_scan(512, 128, views);
  const asterism::BackprojectOptions options{.lamino_angle = tilt};
  const bp::SliceStack geometry(options, scan, 256);
  const bp::Plan plan = bp::cut_into_passes({{.cpu_workers = 2, .team_sizes = {1, 2}}, 1UL << 40U},
                                            options, scan, geometry);
  int longest = 0;
  for (const bp::SlicePass& pass : plan.passes) {
    for (const bp::ViewBlock& block : pass.blocks)
      longest = std::max(longest, block.source.views.count);
  }
  return longest;
}

TEST(BackprojectPlan, PiecesDoNotGrowWithTheViews) {
  const support::Scratch scratch;
  for (const double tilt : {90, 60}) {
    EXPECT_EQ(longest_piece(4096, tilt), 1024);
    EXPECT_EQ(longest_piece(40960, tilt), 1024);
  }
}

}  // namespace
