// What can go wrong around a run that has been accepted.

#include <csignal>

#include "io/core/text.hpp"
#include "operations/list.hpp"
#include "support/jobs/commands.hpp"

namespace {

using support::expect_refusal;

using Faults = support::EachCommand;

TEST_P(Faults, AFullDiskKeepsTheEarlierOutput) {
  for (const std::string& output : GetParam().outputs) {
    support::write_file(output, "an earlier result");
    // In blocks of 512 bytes. The least stops StarPU's own files.
    for (const auto& [blocks, place] : {std::pair(2, ""), {16, "out"}, {40, "out"}}) {
      expect_refusal(fmt::format("ulimit -f {}; {} --quiet --overwrite -o {}", blocks,
                                 GetParam().line, output),
                     {"cannot write", place}, 1);
    }
  }
}

TEST_P(Faults, CtrlCAtAnyMomentLeavesAllOrNothing) {
  const std::vector<double> expected = result("");
  const std::string& output = GetParam().outputs.front();
  const std::vector<std::string> files = support::files_in(".");
  int interrupted = 0;
  for (double delay = 0.002;; delay *= 1.3) {
    support::write_file(output, "an earlier result");
    const support::Outcome outcome = support::run(
        fmt::format("timeout --foreground --preserve-status -s INT {:.4f} {} --overwrite -o {}",
                    delay, GetParam().line, output));
    ASSERT_EQ(support::files_in("."), files) << delay;
    if (outcome.status == 0) break;
    ASSERT_EQ(outcome.status, 128 + SIGINT) << outcome.err;
    ASSERT_EQ(support::read_file(output), "an earlier result") << outcome.err;
    ++interrupted;
  }
  EXPECT_GT(interrupted, 0);
  EXPECT_LT(support::relative_error(support::read_output(output), expected), 1e-5);
}

TEST_P(Faults, AnUnsetShellVariableIsNoValue) {
  const std::string line = GetParam().line + " --output " + GetParam().outputs.front();
  expect_refusal(line + " --preview ''", {"after --preview is empty"});
  expect_refusal(line + " --report= --quiet", {"after --report= is empty"});
}

FOR_EACH_COMMAND(Faults);

TEST(Operations, EachHasAJobForTheSharedTests) {
  std::vector<std::string> with_jobs;
  for (const support::Command& command : support::list_commands())
    with_jobs.push_back(asterism::io::lower_case(command.name));
  for (const asterism::Operation& operation : asterism::all_operations())
    EXPECT_THAT(with_jobs, testing::Contains(operation.name));
}

}  // namespace
