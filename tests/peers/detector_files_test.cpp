// Files that FabIO, h5py and hdf5plugin have written, pixel by pixel.

#include <future>

#include "frames/inputs.hpp"
#include "io/images/npy_frames.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "pipeline/advice.hpp"
#include "support/ranks.hpp"
#include "support/refusal.hpp"

namespace {

namespace io = asterism::io;
using asterism::InputError;
using support::message_of;
using testing::HasSubstr;

std::vector<float> rows_of(const io::Frames& frames, int frame, int first_row, int rows) {
  std::vector<float> values(static_cast<std::size_t>(rows * frames.about.width));
  frames.read(frame, first_row, io::PixelBuffer::of(values));
  return values;
}

void check_frame(const asterism::frames::Inputs& inputs, const io::Frames& right, int frame) {
  const io::Frames& frames = *inputs.frames;
  for (const auto& [first_row, rows] : {std::pair(0, right.about.height), {11, 17}}) {
    std::vector<float> expected = rows_of(right, frame, first_row, rows);
    const auto skipped = static_cast<std::size_t>(first_row * right.about.width);
    for (std::size_t i = 0; !inputs.gaps.empty() && i < expected.size(); ++i)
      expected[i] = inputs.gaps[skipped + i] != 0 ? 0 : expected[i];
    EXPECT_TRUE(rows_of(frames, frame, first_row, rows) == expected)
        << frames.name_of(frame) << " from row " << first_row;
  }
}

void check_case(const nlohmann::json& given) {
  const std::string name = given.at("input");
  SCOPED_TRACE(name);
  std::string warnings;
  const auto open = [&] {
    return asterism::frames::open_inputs(
        {name},
        [&](const io::Hdf5Name& file) {
          return asterism::pipeline::with_advice([&] {
            return open_detector_file(file, io::Content::frames, given.value("channel", ""));
          });
        },
        {io::Content::frames},
        {.log = [&](asterism::LogLevel, std::string_view text) { warnings += text; }});
  };
  if (given.contains("refusal") || given.value("needs_hdf5", 1) > H5_VERS_MAJOR) {
    EXPECT_THAT(message_of<InputError>(open), HasSubstr(given.value("refusal", "a newer HDF5")));
    return;
  }
  const asterism::frames::Inputs inputs = open();
  const auto right = io::open_npy_frames(given.at("equals").get<std::string>(), io::Content::views);
  ASSERT_EQ(inputs.frames->about.count, right->about.count);
  ASSERT_EQ(inputs.frames->pixels(), right->pixels());
  EXPECT_EQ(std::ranges::count(inputs.mask, 1), given.value("masked", 0));
  EXPECT_EQ(std::ranges::count(inputs.gaps, 1), given.value("gaps", 0));
  EXPECT_EQ(inputs.mesh, given.value("mesh", std::vector<int>()));
  EXPECT_THAT(warnings, HasSubstr(given.value("warning", "")));
  EXPECT_EQ(warnings.empty(), !given.contains("warning"));
  EXPECT_TRUE(!given.contains("packed") || inputs.frames->about.packing);

  const std::set<int> unwritten = given.value("unwritten", std::set<int>());
  std::vector<std::future<void>> readers;
  for (int frame = 0; frame < right->about.count; ++frame) {
    if (!unwritten.contains(frame)) {
      readers.push_back(
          std::async(std::launch::async, check_frame, std::cref(inputs), std::cref(*right), frame));
      continue;
    }
    EXPECT_THAT(message_of<InputError>([&] { rows_of(*inputs.frames, frame, 0, 1); }),
                HasSubstr("would read as zeros"));
  }
  for (std::future<void>& reader : readers) EXPECT_NO_THROW(reader.get());
}

TEST(PeersFiles, ReadAsTheyWereWritten) {
  if (std::getenv("ASTERISM_TEST_PYTHON") == nullptr)
    GTEST_SKIP() << "ASTERISM_TEST_PYTHON is not set";
  const support::Scratch scratch;
  support::run_ok(
      fmt::format("\"$ASTERISM_TEST_PYTHON\" '{}'",
                  (support::source_folder() / "tests/peers/detector_files.py").string()));
  const nlohmann::json cases = support::read_json("cases.json");
  EXPECT_GT(cases.size(), 80U);
  for (const nlohmann::json& given : cases) EXPECT_NO_THROW(check_case(given)) << given;
  // A scan has no mask, so it cannot have gaps.
  const auto views = io::open_hdf5_frames(io::Hdf5File("modules.h5"), "/entry/data/data");
  EXPECT_THAT(message_of<InputError>([&] { views->require(0); }), HasSubstr("row 0, column 20"));
}

}  // namespace
