// The selection of rows, and the maps of all classes.

#include "asterism/fourier.hpp"
#include "support/each_device.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using support::expect_refusal;
using support::read_cube;
using support::relative_error;
using support::run_ok;

class Selections : public support::SmallJob {
 protected:
  /// Of the shots whose numbers, from 0, meet the condition. Shot i is of class i % 3 + 1.
  template <class Condition>
  support::Cube map_of(const Condition& is_kept) {
    reference::Scene part{scene.groups, {}};
    for (std::size_t i = 0; i < scene.shots.size(); ++i) {
      if (is_kept(i)) part.shots.push_back(scene.shots[i]);
    }
    return reference::reconstruct(part, {});
  }

  template <class Condition>
  double error_with(const std::string& flags, const Condition& is_kept) {
    run_ok(command + flags);
    return relative_error(read_cube("map.mrc"), map_of(is_kept));
  }

  std::string variables;
};

TEST_F(Selections, TakeListedRows) {
  const auto is_listed = [](std::size_t i) { return i == 0 || i == 6 || i == 23; };
  EXPECT_LT(error_with("--rows 24,1,7", is_listed), 1e-4);
  support::write_file("rows.txt", "\xEF\xBB\xBF# good ones\r\n7\r\n1 24\r\n7\r\n");
  EXPECT_LT(error_with("--rows rows.txt", is_listed), 1e-4);
  expect_refusal(command + std::string("--rows 0,1"), {"row 0", "counted from 1"});
  expect_refusal(command + std::string("--rows 1,25"), {"25", "24"});
}

TEST_F(Selections, TakeRowsByTheirValues) {
  EXPECT_LT(error_with("--select rlnClassNumber=1 --select _rlnClassNumber=3.0",
                       [](std::size_t i) { return i % 3 != 1; }),
            1e-4);
  EXPECT_LT(error_with("--select rlnClassNumber=2 --select rlnRandomSubset=1 --rows 2,3,5,8,14",
                       [](std::size_t i) { return i == 1 || i == 4 || i == 13; }),
            1e-4);
  expect_refusal(command + std::string("--select rlnNothing=1"), {"rlnNothing"});
  expect_refusal(command + std::string("--select rlnClassNumber=1,2"),
                 {"particles.star", "the rlnClassNumber '1,2'"});
  expect_refusal(command + std::string("--select rlnClassNumber"), {"COLUMN=VALUE"});
}

class EachClass : public support::FixtureOnEachDevice<Selections> {};

TEST_P(EachClass, GetsItsOwnMapsFromOneRead) {
  run_ok(variables + command + "--each-class --half-maps --batchSize 24");
  for (std::size_t c = 0; c < 3; ++c) {
    const std::string name = fmt::format("map_class{:03}", c + 1);
    EXPECT_LT(
        relative_error(read_cube(name + ".mrc"), map_of([&](std::size_t i) { return i % 3 == c; })),
        1e-4);
    EXPECT_LT(relative_error(read_cube(name + "_half2.mrc"),
                             map_of([&](std::size_t i) { return i % 3 == c && i / 2 % 2 == 1; })),
              1e-4);
    EXPECT_TRUE(support::fs::exists(name + "_fsc.star"));
  }
  for (const support::TaskRow& row : support::read_tasks("report.json")) {
    if (row.codelet == "fourier_read") {
      EXPECT_LE(row.count, 3);
    }
  }
  EXPECT_FALSE(support::fs::exists("map.mrc"));
}

ON_EACH_DEVICE(EachClass);

TEST_F(Selections, OfClassesComeBackAsArraysWithoutAnOutput) {
  asterism::Runtime runtime;
  const asterism::FourierResult result = reconstruct_fourier(
      runtime, {.input = "particles.star",
                .selection = {.values = {"rlnClassNumber=1", "rlnClassNumber=3"}},
                .each_class = true});
  ASSERT_EQ(result.classes.size(), 2U);
  EXPECT_EQ(result.classes[1].number, 3);
  EXPECT_EQ(result.classes[1].particles, 8U);
  EXPECT_LT(relative_error(result.classes[1].values,
                           map_of([](std::size_t i) { return i % 3 == 2; }).values),
            1e-4);
}

TEST_F(Selections, OfClassesLeaveNoMapOfAnEarlierRunAmongThem) {
  run_ok(command + std::string("--each-class --half-maps"));
  expect_refusal(command + std::string("--each-class --select rlnClassNumber=1 --sym c2"),
                 {"map_class00", "--overwrite"});
  run_ok(command + std::string("--each-class"));
  EXPECT_FALSE(support::fs::exists("map_class002_half1.mrc"));
  expect_refusal(command + std::string("--each-class --class 2"), {"--each-class", "--class"});
  expect_refusal(command + std::string("--each-class --ignore-columns rlnClassNumber"),
                 {"rlnClassNumber"});
}

}  // namespace
