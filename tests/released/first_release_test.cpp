// What release 0.1.0 stored must open whole, and its formats must not change under their number.

#include <gmock/gmock.h>

#include <cstring>

#include "base/files/checksum.hpp"
#include "codelets/fourier/spectra/levels.hpp"
#include "released/stored_files.hpp"
#include "runtime/models/models.hpp"
#include "support/ranks.hpp"

namespace {

using support::relative_error;
using support::run_ok;
using testing::HasSubstr;

class StoredByFirstRelease : public support::StoredFiles {
 protected:
  StoredByFirstRelease() : StoredFiles({"0.1.0"}) {}

  /// many.star as weighted rows, of which all but the first `kept`, in the order of the stack, have
  /// images without a background.
  static void write_partly_subtracted(int kept) {
    constexpr int box = 16;
    constexpr int copies = 5000;
    const std::string stack = support::read_file("few.mrcs").substr(1024);
    std::vector<double> subtracted;
    std::string text;
    std::istringstream table(support::read_file("few.star"));
    for (std::string row; std::getline(table, row);) {
      if (row.find('@') == std::string::npos) {
        text += row + (row == "_rlnDefocusAngle" ? "\n_weight\n" : "\n");
        continue;
      }
      std::array<float, std::size_t{box} * box> image{};
      std::memcpy(image.data(), &stack[subtracted.size() * sizeof(float)], sizeof image);
      const float background = asterism::fourier::measure_levels(image.data(), box).background;
      for (const float pixel : image) subtracted.push_back(pixel - background);
      const int before = std::clamp(kept, 0, copies);
      kept -= copies;
      text += fmt::format("{} {}\n{} {}\n", row, before, support::replaced(row, "few", "bare"),
                          copies - before);
    }
    support::write_file("partly.star", text);
    support::write_file("bare.mrcs", support::mrc_bytes(box, box, subtracted));
  }
};

TEST_F(StoredByFirstRelease, AMapsCheckpointIsResumed) {
  expect_resumption(
      "reconstruct_fourier -i many.star --useCTF --checkpoint map.checkpoint -o x.mrc", "62320 of");
  // The stored sums hold images with their background, and the rest have lost theirs.
  write_partly_subtracted(62320);
  run_ok("reconstruct_fourier -i partly.star --weight --keep-background -o partly.mrc");
  EXPECT_LT(map_error("partly.mrc"), 1e-4);
  run_ok("reconstruct_fourier -i few.star --keep-background -o x.mrc");
  EXPECT_LT(map_error("map_whole.mrc"), 1e-4);
}

TEST_F(StoredByFirstRelease, SartsCheckpointIsResumed) {
  expect_resumption(
      "asterism sart -i scan.h5 --center 8 --sweeps 30000 --relaxation 0.00002 --checkpoint "
      "sart.checkpoint -o x.h5",
      "59208 of");
  EXPECT_LT(slice_error("sart_whole.h5"), 1e-4);
}

TEST_F(StoredByFirstRelease, AFansCheckpointGoesOnWithTheMiddleForItsCentre) {
  // The stored file, with the settings that the release would have written for a fan.
  constexpr std::size_t head = 32;
  std::string bytes = support::read_file("sart.checkpoint");
  std::string text = bytes.substr(head, bytes.find('\0', head) - head);
  for (const auto& [from, to] : {std::pair("parallel", "fanflat"),
                                 {"origin: not given", "origin: 90"},
                                 {"detector: not given", "detector: 0"},
                                 {"--center: 8", "--center: not given"}})
    text = support::replaced(text, from, to);
  const std::array words = {static_cast<std::uint32_t>(text.size()), asterism::checksum(text)};
  std::memcpy(&bytes[head - sizeof words], words.data(), sizeof words);
  text.resize(4096 - head);
  support::write_file("sart.checkpoint", bytes.replace(head, text.size(), text));
  const support::Outcome outcome = support::run(
      "asterism sart -i scan.h5 --geometry fanflat --source-origin 90 --origin-detector 0 --sweeps "
      "30000 --relaxation 0.00002 --checkpoint sart.checkpoint -o x.h5");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("begun with the axis at the detector's middle, 8"));
  EXPECT_THAT(outcome.err, HasSubstr("which has 59208 of"));
}

TEST_F(StoredByFirstRelease, ACheckpointStillKnowsChangedInput) {
  run_ok("touch few.mrcs");
  support::expect_refusal(
      "reconstruct_fourier -i many.star --useCTF --checkpoint map.checkpoint -o x.mrc",
      {"modification times"});
}

TEST_F(StoredByFirstRelease, OutputsAreKnownAsOursAndReplaced) {
  const std::string frames = " -i frames_master.h5 --poni frames.poni ";
  run_ok("asterism integrate" + frames + "-o curves.h5");
  run_ok("asterism regrid" + frames + "--angle-step 30 --shape 12 -o volume.cxi");
  run_ok("asterism sart -i scan.h5 --center 8 -o both.h5");
  run_ok("mv fsc.star x_fsc.star && reconstruct_fourier -i few.star --useCTF --half-maps -o x.mrc");
}

TEST_F(StoredByFirstRelease, SlicesAreContinued) {
  run_ok("asterism sart -i scan.h5 --center 8 --start first.h5 --iterations 12 -o x.h5");
  EXPECT_LT(slice_error("both.h5"), 1e-5);
  expect_layout_of("both.h5", "x.h5");
}

TEST_F(StoredByFirstRelease, AnFscTableWeightsAMap) {
  run_ok("reconstruct_fourier -i few.star --useCTF --fsc fsc.star --keep-background -o x.mrc");
  EXPECT_LT(map_error("with_fsc.mrc"), 1e-4);
}

TEST_F(StoredByFirstRelease, AModelIsRead) {
  namespace rt = asterism::runtime;
  const rt::Machine machine{.gpus = {{.name = "NVIDIA H100 80GB HBM3"}}};
  const rt::Codelet codelet{.name = "fourier_insert", .version = 1, .has_variants = true};
  const rt::CostCurve curve =
      rt::Models("models", "", rt::ModelUpdate::frozen)
          .curve(codelet, machine, {asterism::DeviceKind::cuda, 0, 1, rt::Variant::dynamic});
  ASSERT_EQ(curve.points().size(), 2);
  EXPECT_NEAR(curve.predict(228663840), 3.657773e-3, 1e-8);
}

TEST_F(StoredByFirstRelease, CurvesAndReportsKeepTheirLayout) {
  run_ok(
      "asterism integrate -i frames_master.h5 --poni frames.poni --npt 9 -o x.h5 --report x.json");
  expect_layout_of("curves.h5", "x.h5");
  EXPECT_LT(relative_error(support::read_output("x.h5"), support::read_output("curves.h5")), 1e-6);

  const nlohmann::json stored = support::read_json("report.json");
  const nlohmann::json written = support::read_json("x.json");
  EXPECT_EQ(written.at("format"), stored.at("format"));
  for (const char* object : {"", "/processes/0", "/tasks/0"}) {
    const nlohmann::json::json_pointer place(object);
    for (const auto& [key, value] : stored.at(place).items())
      EXPECT_STREQ(written.at(place).at(key).type_name(), value.type_name()) << key;
  }
}

TEST_F(StoredByFirstRelease, VolumesKeepTheirLayout) {
  run_ok(
      "asterism regrid -i frames_master.h5 --poni frames.poni --angle-step 30 --shape 12 -o x.cxi");
  expect_layout_of("volume.cxi", "x.cxi");
  EXPECT_LT(relative_error(support::read_output("x.cxi"), support::read_output("volume.cxi")),
            1e-4);
}

}  // namespace
