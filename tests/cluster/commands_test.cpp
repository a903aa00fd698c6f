// The five commands on real ranks, against one process.

#include "support/ranks.hpp"

#include <numeric>

#include "support/jobs/commands.hpp"
#include "support/jobs/sart_problem.hpp"
#include "support/jobs/small_frames.hpp"
#include "support/jobs/small_series.hpp"
#include "support/measures.hpp"

namespace {

using support::on_ranks;
using support::read_output;
using support::run_ok;
using testing::Each;
using testing::Gt;
using testing::HasSubstr;

struct Case {
  std::string name;
  std::string simulation;
  std::string command;
  std::string output;
  /// Whose work is to be shared, and not repeated.
  std::string reader;
  bool has_work_for_all = true;
};

std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.command; }

std::vector<Case> list_cases() {
  const auto scan = [](int rows, const std::string& more = "") {
    return fmt::format("scan --width 64 --height {} --views 48 {} -o scan.h5", rows, more);
  };
  const auto frames = [](int count) {
    return fmt::format("frames --sample object --shape 40,40 -n {} -o frames.h5", count);
  };
  const std::string fourier = "reconstruct_fourier -i in.star --useCTF -o out.mrc ";
  const std::string backproject = "asterism backproject -i scan.h5 -o out.tif ";
  const std::string sart = "asterism sart -i scan.h5 -o out.tif ";
  const std::string cone = " --geometry cone --source-origin 200 --origin-detector 0 ";
  const std::string solve = "asterism solve -i scan.h5 -o out.tif" + cone;
  const std::string integrate = "asterism integrate -i frames.h5 --poni frames.poni --npt 20 ";
  const std::string regrid =
      "asterism regrid -i frames.h5 --poni frames.poni --angle-step 2 -o out.cxi ";
  return {{"Fourier", "particles -n 150 --box 32 -o in.star", fourier + "--sym c3", "out.mrc",
           "fourier_read"},
          {"FourierHalves", "particles -n 90 --box 112 -o in.star", fourier + "--half-maps",
           "out_half2.mrc", "fourier_read"},
          {"FourierOfTwo", "particles -n 2 --box 32 -o in.star", fourier, "out.mrc", "fourier_read",
           false},
          {"FourierClasses",
           "particles -n 150 --box 32 -o in.star && sed -i s/RandomSubset/ClassNumber/ in.star",
           fourier + "--each-class", "out_class002.mrc", "fourier_read"},
          {"Subtract", "particles -n 400 --box 32 -o in.star",
           "asterism project -i in_truth.mrc --particles in.star --subtract -o out", "out.mrcs",
           "project_read"},
          {"Tomography", scan(100), backproject + "--remove-rings", "out.tif", "backproject_tomo"},
          {"Laminography", scan(40, "--lamino-angle 60"),
           backproject + "--lamino-angle 60 --center 32", "out.tif", "backproject_lamino"},
          {"FewTiltedSlices", scan(40, "--lamino-angle 60"),
           backproject + "--lamino-angle 60 --center 32 --region -3,3", "out.tif",
           "backproject_lamino"},
          {"FewTiltedSlicesWithRings", scan(40, "--lamino-angle 60"),
           backproject + "--lamino-angle 60 --center 32 --region -3,3 --remove-rings", "out.tif",
           "backproject_lamino"},
          {"CentreSweep", scan(8), backproject + "--parameter x-center --region 28,36,1", "out.tif",
           "backproject_general"},
          {"Rolled", scan(200, "--roll-angle 3 --overall-angle 360"),
           backproject + "--roll-angle auto --bin 2 --circular-mask", "out.tif", "scan_read"},
          {"OneSlice", scan(8), backproject + "--z 0.5", "out.tif", "scan_read", false},
          {"Sart", scan(70), sart + "--sweeps 6 --tolerance 0.04", "out.tif", "scan_read"},
          {"SartOfOne", scan(8), sart + "--sweeps 2 --rows 4", "out.tif", "scan_read", false},
          {"Cone", scan(100, cone), backproject + cone, "out.tif", "backproject_cone"},
          {"FewSlicesOfACone", scan(40, cone), backproject + cone + "--region 10,16", "out.tif",
           "backproject_cone"},
          {"Solve", scan(12, cone), solve + "--iterations 3", "out.tif", "scan_read"},
          {"SolveWithRings", scan(12, cone), solve + "--algorithm tv --iterations 5 --remove-rings",
           "out.tif", "adjoint"},
          {"Forward", scan(12, "--truth truth.tif"),
           "asterism forward -i truth.tif -o out.tif" + cone, "out.tif", "forward"},
          {"Integrate", frames(300), integrate + "--npt-azim 4 -o out.h5", "out.h5", "frames_read"},
          {"IntegrateToText", frames(9), integrate + "-o out%d.dat", "out7.dat", "frames_read"},
          {"IntegrateOne", frames(1), integrate + "-o out.dat", "out.dat", "frames_read", false},
          {"Regrid", frames(60), regrid + "--shape 48", "out.cxi", "frames_read"},
          {"RegridTwo", frames(2), regrid + "--shape 48", "out.cxi", "frames_read", false}};
}

class Spread : public testing::TestWithParam<std::tuple<Case, std::string>> {
 protected:
  void SetUp() override {
    REQUIRE_MPI();
    if (std::get<1>(GetParam()) == "Gpu") {
      REQUIRE_GPU();
    }
  }

  support::Scratch scratch;
};

TEST_P(Spread, OneTwoAndThreeRanksGiveWhatOneProcessDoes) {
  const auto& [c, device] = GetParam();
  const std::string variables = device == "Gpu" ? "ASTERISM_DEVICE=cuda " : "ASTERISM_DEVICE=cpu ";
  const std::string command = c.command + " --report out.json --preview out.png";
  run_ok("asterism simulate " + c.simulation);
  const std::string printed = run_ok(variables + command);
  const std::vector<double> expected = read_output(c.output);
  const std::vector<std::string> files = support::files_in(".");
  const double work = support::work_by_rank("out.json", c.reader).at(0);
  for (const int ranks : {1, 2, 3}) {
    SCOPED_TRACE(ranks);
    run_ok("rm out*");
    const support::Outcome outcome = support::run(variables + on_ranks(ranks) + command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(support::relative_error(read_output(c.output), expected), 1e-5);
    EXPECT_EQ(support::files_in("."), files);
    EXPECT_EQ(std::ranges::count(outcome.out, '\n'), std::ranges::count(printed, '\n'));
    EXPECT_EQ(outcome.err.find("wrote "), outcome.err.rfind("wrote "));
    if (c.name.starts_with("Sart") || c.name.starts_with("Solve")) {
      EXPECT_LT(
          support::worst_error(support::residuals_in(outcome.out), support::residuals_in(printed)),
          1e-4);
    }
    const std::vector<double> shares = support::work_by_rank("out.json", c.reader);
    EXPECT_EQ(shares.size(), ranks);
    if (c.has_work_for_all) {
      EXPECT_THAT(shares, Each(Gt(0)));
    }
    // A kernel's work includes what it spends on the empty lanes of a last group.
    if (!c.reader.starts_with("backproject")) {
      EXPECT_EQ(std::reduce(shares.begin(), shares.end()), work);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    On, Spread, testing::Combine(testing::ValuesIn(list_cases()), testing::Values("Cpu", "Gpu")),
    [](const auto& each) { return std::get<0>(each.param).name + std::get<1>(each.param); });

class SeveralRanks : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_MPI(); }

  /// Three ranks, of which this one runs `before` first, in its shell.
  static std::string with_odd_one(int rank, const std::string& before, const std::string& command) {
    return on_ranks(3) +
           fmt::format("sh -c 'if [ $OMPI_COMM_WORLD_RANK = {} ]; then {}; fi; exec {}'", rank,
                       before, command);
  }

  support::Scratch scratch;
};

TEST_F(SeveralRanks, RegridSumsEveryPassOfAVolumeThatDoesNotFit) {
  run_ok("asterism simulate frames --sample object --shape 100,100 -n 30 -o frames.h5");
  const std::string command =
      "asterism regrid -i frames.h5 --poni frames.poni --angle-step 2 --shape 160 --verbose -o ";
  run_ok(command + "one.cxi");
  const support::Outcome outcome =
      support::run("STARPU_LIMIT_CPU_MEM=60" + on_ranks(3) + command + "out.cxi");
  EXPECT_THAT(outcome.err, testing::ContainsRegex(": [3-9] passes"));
  EXPECT_LT(support::relative_error(read_output("out.cxi"), read_output("one.cxi")), 1e-6);
}

TEST_F(SeveralRanks, TiltedSlicesAreSummedSoThatNoViewIsReadTwice) {
  run_ok(
      "asterism simulate scan --width 256 --height 200 --views 300 --lamino-angle 60 -o scan.h5");
  const std::string command =
      "asterism backproject -i scan.h5 --lamino-angle 60 --center 128 --region -20,20 --verbose "
      "--report out.json -o ";
  run_ok(command + "one.tif");
  const double bytes = support::work_by_rank("out.json", "scan_read").at(0);
  for (const std::string limit : {"", "STARPU_LIMIT_CPU_MEM=125"}) {
    const support::Outcome outcome = support::run(limit + on_ranks(3) + command + "out.tif");
    EXPECT_THAT(outcome.err,
                testing::ContainsRegex(limit.empty() ? ": 1 passes" : ": [2-9] passes"));
    EXPECT_LT(support::relative_error(read_output("out.tif"), read_output("one.tif")), 1e-5);
    const std::vector<double> shares = support::work_by_rank("out.json", "scan_read");
    if (limit.empty()) {
      EXPECT_LE(std::reduce(shares.begin(), shares.end()), bytes);
    }
  }
}

TEST_F(SeveralRanks, TheyWorkOverTcpAndReportWhatTheySent) {
  run_ok("asterism simulate scan --width 64 --height 32 --views 48 -o scan.h5");
  const std::string command =
      "asterism backproject -i scan.h5 --report out.json --trace trace.json -o ";
  run_ok(command + "one.tif");
  run_ok("OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo" + on_ranks(2) + command +
         "out.tif");
  EXPECT_LT(support::relative_error(read_output("out.tif"), read_output("one.tif")), 1e-6);
  EXPECT_EQ(support::read_json("out.json").at("processes").at(1).at("sent_bytes"),
            16 * 64 * 64 * 4);
  EXPECT_THAT(support::read_file("trace.json"), HasSubstr("\"pid\":1"));
}

TEST_F(SeveralRanks, EachWritesItsOwnSlicesOfASeriesIfAllSeeTheFolder) {
  run_ok("asterism simulate scan --width 64 --height 96 --views 48 -o scan.h5");
  run_ok("mkdir elsewhere && cp scan.h5 elsewhere");
  const auto expect_same_slices = [](bool are_sent) {
    EXPECT_EQ(support::files_in("out"), support::files_in("one"));
    for (const std::string& name : support::files_in("one"))
      EXPECT_LT(support::relative_error(read_output("out/" + name), read_output("one/" + name)),
                1e-5)
          << name;
    EXPECT_TRUE(support::fs::exists("out.png"));
    const nlohmann::json ranks = support::read_json("out.json").at("processes");
    EXPECT_EQ(ranks.at(1).at("sent_bytes") > 0, are_sent);
    EXPECT_GT(support::work_by_rank("out.json", "scan_read").at(1), 0);
    run_ok("rm -r out out.png");
  };
  for (const std::string operation : {"backproject", "sart"}) {
    const std::string command = fmt::format(
        "asterism {} -i scan.h5 --center 32 --report out.json --preview out.png -o ", operation);
    run_ok("rm -rf one && " + command + "one/");
    run_ok(on_ranks(3) + command + "out/");
    expect_same_slices(false);
    run_ok(with_odd_one(1, "cd elsewhere", command + "out/"));
    expect_same_slices(true);
  }
}

TEST_F(SeveralRanks, NoSliceOfASeriesStaysIfOneRankFails) {
  run_ok("asterism simulate scan --width 512 --height 96 --views 48 -o scan.h5");
  // Shared memory would need a file above the limit.
  const support::Outcome outcome = support::run(
      "OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo" +
      with_odd_one(2, "ulimit -f 1000", "asterism backproject -i scan.h5 --center 256 -o out/"));
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("File too large (on rank 2)"));
  EXPECT_TRUE(!support::fs::exists("out") || support::fs::is_empty("out"));
}

TEST_F(SeveralRanks, BadUsageAndAMissingFileAreSaidOnce) {
  support::expect_refusal(on_ranks(3) + "asterism sart --no-such-flag", {"--help"});
  support::expect_refusal(on_ranks(3) + "reconstruct_fourier -i absent.star", {"absent.star"});
  support::run_ok("asterism simulate frames --shape 32,32 --count 2 -o a_master.h5");
  support::expect_refusal(
      on_ranks(2) + "asterism integrate -i a_master.h5 --poni a.poni --follow -o a.h5",
      {"--follow works in one process"});
  EXPECT_EQ(run_ok(on_ranks(3) + "asterism --version"), run_ok("asterism --version"));
}

TEST_F(SeveralRanks, WhatOnlyOneRankLacksEndsThemAll) {
  run_ok("asterism simulate scan --width 64 --height 48 --views 48 -o scan.h5 && mkdir empty");
  const std::string command = "asterism sart -i scan.h5 --sweeps 1000000 -o out.tif";
  support::expect_refusal(with_odd_one(2, "cd empty", command), {"scan.h5", "on rank 2"});
  support::expect_refusal(with_odd_one(1, "export STARPU_NCPU=many", command),
                          {"STARPU_NCPU", "on rank 1"});
  support::expect_refusal(with_odd_one(1, "export STARPU_NCPU=0 STARPU_NCUDA=0", command),
                          {"no CPU worker", "on rank 1"});
  support::expect_refusal(with_odd_one(2, "set -- --min 0", command + " \"$@\""),
                          {"another job", "--min: 0", "ASTERISM_MPI=off"});
}

TEST_F(SeveralRanks, BadUsageOnOneEndsThemAll) {
  run_ok("asterism simulate particles -n 20 --box 16 -o in.star");
  const std::string command = "reconstruct_fourier -i in.star -o out.mrc \"$@\"";
  support::expect_refusal(with_odd_one(0, "set -- --bogus", command), {"--bogus"});
  support::expect_refusal(with_odd_one(2, "set -- --bogus", command), {"--bogus", "on rank 2"});
  support::expect_refusal(with_odd_one(1, "set -- --help", command), {"different commands"});
}

TEST_F(SeveralRanks, ACopyServesButNotAnotherFileOfItsNameAndSize) {
  const std::string simulation = "asterism simulate scan --width 64 --height 7 --views 90 ";
  run_ok(simulation + "-o scan.h5 && mkdir copy stale && cp scan.h5 copy");
  run_ok(simulation + "--center 27 -o stale/scan.h5");
  const std::string command = "asterism sart -i scan.h5 --center 32 -o out.tif";
  support::expect_refusal(with_odd_one(1, "cd stale", command), {"input scan.h5", "contents"});
  run_ok(with_odd_one(1, "cd copy", command));
}

TEST_F(SeveralRanks, ABadImageEndsThemAllWhereverItFalls) {
  run_ok("asterism simulate particles -n 120 --box 32 -o in.star");
  const std::string whole = support::read_file("in.mrcs");
  for (const std::size_t image : {1U, 25U, 45U, 120U}) {
    support::write_file("in.mrcs", std::string(whole).replace(1024 + (image - 1) * 32 * 32 * 4, 4,
                                                              support::bytes_of(NAN)));
    support::expect_refusal(on_ranks(3) + "reconstruct_fourier -i in.star -o out.mrc",
                            {fmt::format("image {} of", image)});
  }
}

// The other groups would take hours.
TEST_F(SeveralRanks, AnErrorInOneGroupDoesNotWaitForTheOthers) {
  for (const int slice : {0, 40}) {
    support::Stack sinograms = support::random_stack(24, 12, 48, 0, 9);
    sinograms(slice, 3, 3) = NAN;
    support::write_tiff("sino.tif", sinograms);
    support::expect_refusal(
        on_ranks(3) +
            "asterism sart -i sino.tif --sinogram --center 12 --iterations 1000000000 -o out.tif",
        {fmt::format("detector row {}", slice)});
  }
}

TEST_F(SeveralRanks, AFullDiskOnTheFirstEndsThemAll) {
  run_ok("asterism simulate scan --width 256 --height 128 --views 24 -o scan.h5");
  // MPI's own shared memory counts against the limit too.
  support::expect_refusal(
      "OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo" +
          with_odd_one(0, "ulimit -f 16384",
                       "asterism backproject -i scan.h5 --center 128 -o out.tif"),
      {"cannot write out.tif"}, 1);
}

TEST_F(SeveralRanks, TheyDivideTheCoresThatTheLauncherBoundUnasked) {
  const auto cores_of = [](const std::string& launcher) {
    std::vector<int> cores;
    std::istringstream lines(run_ok(launcher + "asterism info"));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("workers"))
        cores.push_back(std::stoi(line.substr(line.find("of ") + 3)));
    }
    return cores;
  };
  const int all = cores_of("").at(0);
  EXPECT_THAT(cores_of(on_ranks(1)), testing::ElementsAre(all));
  EXPECT_THAT(cores_of(on_ranks(2)),
              testing::UnorderedElementsAre(std::max(all / 2, 1), (all + 1) / 2));
  EXPECT_THAT(cores_of(on_ranks(1) + "--bind-to hwthread "), testing::ElementsAre(1));
}

TEST_F(SeveralRanks, TheyCanBeToldToWorkApart) {
  run_ok("asterism simulate particles -n 20 --box 16 -o in.star");
  run_ok("ASTERISM_MPI=off" + on_ranks(2) +
         "sh -c 'reconstruct_fourier -i in.star -o out$OMPI_COMM_WORLD_RANK.mrc'");
  EXPECT_LT(support::relative_error(read_output("out0.mrc"), read_output("out1.mrc")), 1e-5);
}

TEST_F(SeveralRanks, ALauncherThatMpiCannotFollowIsRefused) {
  support::expect_refusal("LSAN_OPTIONS=detect_leaks=0 PMI_SIZE=2 asterism info",
                          {"started 2 processes", "joined 1"});
  // A batch script's own commands are no ranks.
  EXPECT_THAT(run_ok("SLURM_NTASKS=4 asterism info"), testing::StartsWith("version"));
}

}  // namespace
