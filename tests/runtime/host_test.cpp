#include "runtime/machine/host.hpp"

#include <gmock/gmock.h>

#include "runtime/starpu/starpu_session.hpp"
#include "support/inputs/files.hpp"

namespace {

namespace rt = asterism::runtime;
using support::write_file;
using testing::ElementsAre;

TEST(ControlGroups, TheTightestAncestorCountsInVersion2) {
  const support::Scratch scratch;
  write_file("membership", "0::/slurm/job/step\n");
  write_file("mount/slurm/memory.max", "9000\n");
  write_file("mount/slurm/job/memory.max", "4000\n");
  write_file("mount/slurm/job/cpu.max", "250000 100000\n");
  write_file("mount/slurm/job/step/memory.max", "max\n");
  write_file("mount/slurm/job/step/cpu.max", "max 100000\n");
  const rt::CgroupLimits limits = rt::read_cgroup_limits("membership", "mount");
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.memory, 4000);
  write_file("mount/slurm/job/memory.high", "3000\n");
  EXPECT_EQ(rt::read_cgroup_limits("membership", "mount").memory, 3000);
}

TEST(ControlGroups, EachControllerHasItsFolderInVersion1) {
  const support::Scratch scratch;
  write_file("membership", "4:memory:/job\n3:cpu,cpuacct:/job\n");
  write_file("mount/memory/job/memory.limit_in_bytes", "7000\n");
  write_file("mount/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write_file("mount/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(rt::read_cgroup_limits("membership", "mount").cores, std::nullopt);
  write_file("mount/cpu,cpuacct/job/cpu.cfs_quota_us", "400000\n");
  write_file("mount/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  const rt::CgroupLimits limits = rt::read_cgroup_limits("membership", "mount");
  EXPECT_EQ(limits.cores, 4);
  EXPECT_EQ(limits.memory, 7000);
}

TEST(Teams, AreFewAndWithinTheWorkerSizes) {
  EXPECT_THAT(rt::choose_team_sizes(1, {}), ElementsAre());
  EXPECT_THAT(rt::choose_team_sizes(15, {}), ElementsAre(15, 7));
  EXPECT_THAT(rt::choose_team_sizes(128, {}), ElementsAre(128, 64, 16));
  EXPECT_THAT(rt::choose_team_sizes(128, {.smallest_team = 10, .largest_team = 32}),
              ElementsAre(32, 16));
}

}  // namespace
