// Warnings cannot be missed, and errors name the right cause.

#include "support/jobs/commands.hpp"

namespace {

using support::expect_refusal;
using support::run_ok;
using testing::HasSubstr;

using Usage = support::EachCommand;

TEST_P(Usage, AnUnknownFlagIsCalledUnknownWhateverElseIsMissing) {
  const std::string line = GetParam().line;
  expect_refusal(line + " --ouput out.tif", {"unknown flag --ouput "});
  expect_refusal(support::replaced(line, " -i ", " --inptu=") + " -o out.tif",
                 {"unknown flag --inptu "});
  expect_refusal(line + " -o out.tif --report", {"--report"});
}

TEST_P(Usage, ARunWithoutWarningsPassesWhenStrict) {
  const support::Outcome outcome =
      support::run(GetParam().line + " --strict --quiet -o " + GetParam().outputs.front());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

FOR_EACH_COMMAND(Usage);

TEST(Warnings, AreKeptByQuietAndAreErrorsWhenStrict) {
  const support::Scratch scratch;
  run_ok(
      "asterism simulate particles -n 9 --box 16 -o p.star && asterism simulate scan --width 32 "
      "--height 2 --views 24 -o t/");
  const std::string scan = " -i t/projections --flats t/flats --center 16 -o o.tif";
  for (const auto& [line, text] : std::vector<std::pair<std::string, std::string>>{
           {"reconstruct_fourier --i p.star -o m.mrc", "the input has a CTF"},
           {"asterism backproject" + scan, "there are no angles"},
           {"asterism sart --overall-angle 180 --sweeps 2 --tolerance 1e-6" + scan,
            "2 of 2 slices did not reach"}}) {
    expect_refusal(line + " --strict", {text, "--strict"});
    EXPECT_THAT(support::run(line + " --quiet").err, HasSubstr("warning: " + text));
  }
}

TEST(Numbers, ADecimalCommaIsNotTakenForTwoPaddings) {
  const support::Scratch scratch;
  run_ok("asterism simulate particles -n 9 --box 16 -o p.star");
  const std::string line = "reconstruct_fourier -i p.star -o m.mrc --padding";
  for (const char* value : {" 1,5", "=1,5"})
    expect_refusal(line + value, {"'1,5'", "with a point"});
  EXPECT_THAT(support::run(line + " 1.5 2").err, HasSubstr("padding 1.5 2"));
}

}  // namespace
