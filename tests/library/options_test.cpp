// The tables of options, and messages in the caller's words.

#include <set>

#include "asterism/sart.hpp"
#include "asterism/simulate.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

TEST(OptionTables, ARefusalNamesTheMemberAndTheProgramItsFlag) {
  const support::Scratch scratch;
  asterism::Runtime runtime;
  EXPECT_EQ(support::message_of<asterism::InputError>([&] {
              backproject_scan(runtime, {.scan = {.input = "scan.h5"}, .centre_x = 2e6});
            }),
            "`centre_x` is 2000000; expected -1000000 to 1000000");
  EXPECT_EQ(support::run("asterism backproject -i scan.h5 -o out.tif --center 2e6").err,
            "asterism: error: --center is 2000000; expected -1000000 to 1000000\n");
}

TEST(OptionTables, OnlyKnownMarksAreRenamed) {
  const auto name_of = [](std::string_view mark) {
    return mark == "bin" ? std::optional<std::string>("--bin") : std::nullopt;
  };
  EXPECT_EQ(asterism::rename_options("it`s `bin`, `other` and `bin", name_of),
            "it`s --bin, `other` and `bin");
}

template <class Options>
void expect_sound_table() {
  Options options;
  std::set<std::string> members;
  for (const asterism::Option& row : options_of(options)) {
    EXPECT_TRUE(members.insert(row.member).second) << row.member;
    const auto* const choice = std::get_if<asterism::Choice>(&row.value);
    for (std::size_t word = 0; choice != nullptr && word < choice->words.size(); ++word) {
      choice->choose(word);
      const asterism::OptionTable now = options_of(options);
      EXPECT_EQ(std::get<asterism::Choice>(
                    std::ranges::find(now, row.member, &asterism::Option::member)->value)
                    .chosen,
                word)
          << row.member;
    }
  }
}

TEST(OptionTables, EachMemberHasOneRowAndEachWordItsValue) {
  expect_sound_table<asterism::FourierOptions>();
  expect_sound_table<asterism::BackprojectOptions>();
  expect_sound_table<asterism::SartOptions>();
  expect_sound_table<asterism::IntegrateOptions>();
  expect_sound_table<asterism::RegridOptions>();
  expect_sound_table<asterism::FrameSimulation>();
}

TEST(OptionTables, TheReferencePagesAreCurrent) {
  for (const std::string program : {"asterism", "reconstruct_fourier"}) {
    EXPECT_EQ(support::read_file(support::source_folder() / "docs/reference" / (program + ".md")),
              support::run_ok(program + " --reference"))
        << "run scripts/reference";
  }
}

}  // namespace
