// The headers that the tools on maps accept, and the maps that they may replace.

#include "support/inputs/maps.hpp"
#include "support/refusal.hpp"

namespace {

using support::expect_refusal;
using support::run_ok;

class MapFiles : public testing::Test {
 protected:
  MapFiles() {
    run_ok(
        "asterism simulate particles -n 200 --box 24 -o p.star && reconstruct_fourier -i p.star "
        "--half-maps -o map.mrc");
  }

  /// A copy of the second half map with these words in its header, from the grid's z on.
  static void write_header(int grid_z, const std::array<float, 6>& cell) {
    std::string bytes = support::read_file("map_half2.mrc");
    std::memcpy(&bytes[36], &grid_z, sizeof grid_z);
    std::memcpy(&bytes[40], cell.data(), sizeof cell);
    support::write_file("odd.mrc", bytes);
  }

 private:
  support::Scratch scratch_;
};

TEST_F(MapFiles, VoxelsThatAreNoCubesAreRefusedUnlessASizeIsGiven) {
  for (const auto& cell : {std::array<float, 6>{48, 48, 60, 90, 90, 90},
                           {48, 50, 48, 90, 90, 90},
                           {48, 48, 48, 90, 90, 120}}) {
    write_header(24, cell);
    for (const std::string line :
         {"fsc map_half1.mrc odd.mrc", "mask -i odd.mrc -o m.mrc", "project -i odd.mrc -o v.mrc",
          "postprocess -i odd.mrc --i2 map_half1.mrc --bfactor 0 --mask none -o sharp"}) {
      expect_refusal("asterism " + line, {"odd.mrc has voxels of 2 x 2", "--angpix"});
      run_ok("asterism " + line + " --angpix 2");
    }
  }
}

TEST_F(MapFiles, HeadersThatOnlyLeaveThingsOutAreAccepted) {
  for (const auto& [grid, cell] : {std::pair(24, std::array<float, 6>{48, 48.1F, 48, 0, 0, 0}),
                                   {24, {48, 48, 0, 90, 90, 90}},
                                   {24, {48, 48, 24, 90, 90, 90}},
                                   {24, {48, 48, 2, 90, 90, 90}},
                                   {1, {48, 48, 48, 90, 90, 90}},
                                   {1, {48, 48, 2, 90, 90, 90}},
                                   {0, {48, 48, 48, 90, 90, 90}}}) {
    write_header(grid, cell);
    run_ok("asterism fsc odd.mrc odd.mrc");
  }
}

TEST_F(MapFiles, AReconstructionIsNotReplacedByWhatIsMadeFromAMap) {
  support::write_cube("run_half2_class001_unfil.mrc", support::empty_cube(8), 1);
  support::write_cube("other.mrc", support::empty_cube(8), 1);
  for (const std::string line :
       {"asterism mask -i p_truth.mrc -o ", "asterism project -i p_truth.mrc -o "}) {
    for (const char* name : {"map.mrc", "map_half1.mrc", "run_half2_class001_unfil.mrc"})
      expect_refusal(line + name, {name, "--overwrite"});
    run_ok(line + "other.mrc");
    run_ok(line + "own_half1.mrc --overwrite");
    run_ok(line + "own_half1.mrc");
  }
}

}  // namespace
