// How outputs reach the disk, whatever the state of descriptors, links and permissions.

#include <sys/stat.h>

#include <csignal>

#include "support/jobs/commands.hpp"

namespace {

namespace fs = support::fs;
using support::expect_refusal;
using support::relative_error;
using support::run_ok;
using testing::HasSubstr;

class SafeOutputs : public support::EachCommand {
 protected:
  const std::string output = GetParam().outputs.front();
  const std::string line = GetParam().line + " -o " + output;
};

TEST_P(SafeOutputs, AreWholeWithStandardInputAndErrorClosed) {
  const std::vector<double> expected = result("");
  fs::remove(output);
  run_ok(line + " --verbose <&- 2>&-");
  EXPECT_LT(relative_error(support::read_output(output), expected), 1e-5);
}

TEST_P(SafeOutputs, GoThroughLinksAndKeepThePermissionsOfWhatTheyReplace) {
  run_ok(fmt::format("mkdir -p far/away && ln -s away/{0} far/link && ln -s far/link {0}", output));
  const fs::path target = "far/away/" + output;
  run_ok("umask 022; " + line);
  EXPECT_EQ(fs::status(target).permissions(), fs::perms(0644));
  for (const int mode : {0600, 0664}) {
    fs::permissions(target, fs::perms(mode));
    run_ok("umask 022; " + line);
    EXPECT_TRUE(fs::is_symlink(output) && fs::is_symlink("far/link"));
    EXPECT_EQ(fs::status(target).permissions(), fs::perms(mode));
  }
}

TEST_P(SafeOutputs, APreviewIsDrawn) {
  result("", "--preview preview.png");
  EXPECT_THAT(support::read_file("preview.png"), testing::StartsWith("\x89PNG"));
}

FOR_EACH_COMMAND(SafeOutputs);

class SmallOutputs : public testing::Test {
 protected:
  SmallOutputs() {
    run_ok("asterism simulate particles -n 60 --box 24 -o p.star");
    run_ok("asterism simulate scan --width 48 --height 8 --views 40 -o s.h5");
  }

 private:
  support::Scratch scratch_;
};

TEST_F(SmallOutputs, AResultThatCannotBePrintedIsAnError) {
  for (const char* line :
       {"asterism fsc p_truth.mrc p_truth.mrc", "asterism info", "asterism --help"}) {
    for (const char* target : {" >/dev/full", " >&-"})
      expect_refusal(std::string(line) + target, {"cannot write"}, 1);
  }
}

TEST_F(SmallOutputs, TheyAndTheirFolderAreFlushedBeforeTheCheckpointGoes) {
  if (support::run("strace true").status != 0) GTEST_SKIP() << "strace does not work here";
  for (const char* line : {"asterism sart -i s.h5 --sweeps 30 -o out/o.h5",
                           "reconstruct_fourier -i p.star --batchSize 1 -o out/o.mrc"}) {
    run_ok(fmt::format(
        "mkdir -p out; LSAN_OPTIONS=detect_leaks=0 strace -f --seccomp-bpf -y -o calls -e "
        "trace=fsync,rename,renameat,renameat2,unlink,unlinkat {} --checkpoint saved",
        line));
    EXPECT_THAT(support::read_file("calls"),
                testing::ContainsRegex("fsync[^\n]*/out/\\.asterism-.*rename[^\n]*/out/"
                                       "o\\..*fsync[^\n]*/out>.*unlink[^\n]*/saved\""));
  }
}

TEST_F(SmallOutputs, EverySignalThatAsksForAnEndSavesAndCleansUp) {
  const std::string job = "asterism sart -i s.h5 --sweeps 1000000 --checkpoint saved -o o.h5";
  std::vector<std::string> expected = support::files_in(".");
  expected.emplace_back("saved");
  const auto expect_saved = [&](const std::string& line, int signal) {
    const support::Outcome outcome = support::run(line);
    EXPECT_EQ(outcome.status, 128 + signal) << outcome.err;
    EXPECT_THAT(support::files_in("."), testing::UnorderedElementsAreArray(expected)) << line;
    fs::remove("saved");
  };
  for (const auto& [name, number] :
       {std::pair("USR2", SIGUSR2), {"XCPU", SIGXCPU}, {"PIPE", SIGPIPE}}) {
    expect_saved(fmt::format("env --default-signal=PIPE {} & while ! ls .asterism-* .saved.partial "
                             "&& kill -0 $!; do sleep 0.01; done; sleep 0.2; kill -{} $!; wait $!",
                             job, name),
                 number);
  }
  expect_saved(fmt::format("bash -c 'set -o pipefail; env --default-signal=PIPE {} --verbose 2>&1 "
                           "| grep -q \"sweep 2\"'",
                           job),
               SIGPIPE);
}

TEST_F(SmallOutputs, ANameThatIsNoUtf8StaysText) {
  run_ok("reconstruct_fourier -i p.star --half-maps -o 'caf\xe9<1>.mrc'");
  EXPECT_THAT(support::read_file("caf\xe9<1>_fsc.svg"), HasSubstr("caf\uFFFD&#60;1&#62;.mrc"));
  run_ok("asterism simulate frames --shape 24,24 -n 1 -o 'caf\xe9.h5'");
  run_ok(
      "asterism integrate -i 'caf\xe9.h5' --poni 'caf\xe9.poni' -o c.dat && iconv -f UTF-8 -t "
      "UTF-8 c.dat");
}

TEST_F(SmallOutputs, APerCentSignIsAFieldOnlyWhereItMustBe) {
  const std::string line = "asterism backproject -i s.h5 --center 24 --z 0.5 -o ";
  expect_refusal(line + "dose_5%iodine.tif", {"%% for a per cent sign"});
  expect_refusal(line + "a%d_%d.tif", {"two fields"});
  for (const auto& [name, written] : {std::pair("dose_5%%iodine.tif", "dose_5%iodine.tif"),
                                      {"100%.h5", "100%.h5"},
                                      {"5%%_%03dx.tif", "5%_004x.tif"},
                                      {"n%i.tif", "n4.tif"}}) {
    run_ok(line + name);
    EXPECT_TRUE(fs::exists(written)) << name;
  }
}

TEST_F(SmallOutputs, ATemporaryFolderThatIsMissingIsNamed) {
  expect_refusal("TMPDIR=$PWD/absent reconstruct_fourier -i p.star -o o.mrc", {"/absent", "TMPDIR"},
                 1);
  run_ok("TMPDIR= reconstruct_fourier -i p.star -o o.mrc");
}

}  // namespace
