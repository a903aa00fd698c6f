// A GPU of which another process holds nearly all. Nothing else may be using it.

#ifdef ASTERISM_WITH_CUDA

#include <cuda_runtime_api.h>

#include "support/jobs/commands.hpp"

namespace {

class FullCard : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_GPU();
    support::run_ok("asterism simulate frames --sample object --shape 96,96 -n 20 -o frames.h5");
    support::run_ok("asterism simulate particles -n 100 --box 256 -o in.star");
  }

  void TearDown() override { cudaFree(held_); }

  void leave_only(std::size_t mebibytes) {
    std::size_t free = 0;
    std::size_t total = 0;
    ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    ASSERT_EQ(cudaMalloc(&held_, free - (mebibytes << 20U)), cudaSuccess);
  }

  const std::string prefix = "CUDA_VISIBLE_DEVICES=0 ASTERISM_DEVICE=cuda timeout -s KILL 40 ";
  // Their sums take 1 GB and 0.7 GB.
  const std::string fourier = prefix + "reconstruct_fourier -i in.star --half-maps -o out.mrc";
  const std::string regrid = prefix +
                             "asterism regrid -i frames.h5 --poni frames.poni --angle-step 9 "
                             "--shape 384 --scale 0.25 --empty 0 -o out.mrc";

 private:
  support::Scratch scratch_;
  void* held_ = nullptr;
};

TEST_F(FullCard, JobsKeepToWhatIsLeft) {
  std::map<std::string, std::vector<double>> expected;
  for (const std::string& line : {fourier, regrid}) {
    support::run_ok(line);
    expected[line] = support::read_output("out.mrc");
  }
  leave_only(1200);
  for (const std::string& line : {fourier, regrid}) {
    support::run_ok("rm out.mrc; " + line);
    EXPECT_LT(support::relative_error(support::read_output("out.mrc"), expected[line]), 1e-5)
        << line;
  }
}

TEST_F(FullCard, WithoutRoomToStartAJobEndsInOneLine) {
  leave_only(64);
  for (const std::string& line : {fourier, regrid})
    support::expect_refusal(line, {"GPU 0", "out of memory"}, 1);
}

}  // namespace

#endif
