#include "io/images/images.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

#include "asterism/error.hpp"
#include "io/diffraction/formats.hpp"
#include "io/images/map.hpp"
#include "io/images/npy_frames.hpp"
#include "support/inputs/frame_files.hpp"
#include "support/inputs/image_files.hpp"

namespace {

namespace io = asterism::io;
using testing::ElementsAre;
using testing::HasSubstr;

class Images : public testing::Test {
 protected:
  static std::vector<float> second_image(const std::string& name, const std::string& bytes) {
    const io::ImageName parsed = io::parse_image_name(name);
    support::write_file(parsed.path, bytes);
    const io::InputFile file(parsed.path);
    std::vector<float> pixels(4);
    io::read_image(file, io::read_layout(file, parsed.format), 1, pixels);
    return pixels;
  }

  static std::string refusal(const std::string& name, const std::string& bytes) {
    return support::message_of<asterism::InputError>([&] { second_image(name, bytes); });
  }

  static std::string written(const std::string& name, const std::string& description) {
    const io::Map map(3, 1.25);
    std::iota(map.values().begin(), map.values().end(), -3.0F);
    asterism::OutputFile file(name);
    io::write_map(file, io::parse_image_name(name).format, map, description);
    file.commit();
    return support::read_file(name);
  }

  template <class T>
  static T word(const std::string& bytes, std::size_t number) {
    T value{};
    std::memcpy(&value, bytes.data() + 4 * number, sizeof value);
    return value;
  }

  support::Scratch scratch;
};

TEST_F(Images, EveryMrcModeInBothByteOrders) {
  for (const bool big : {false, true}) {
    const auto read = [&](int mode, std::vector<double> values) {
      values.insert(values.begin(), 4, 1);
      return second_image("a.mrcs", support::mrc_bytes(2, 2, values, {mode, big, 160}));
    };
    EXPECT_THAT(read(0, {-128, -1, 0, 127}), ElementsAre(-128, -1, 0, 127));
    EXPECT_THAT(read(1, {-32768, -2, 258, 32767}), ElementsAre(-32768, -2, 258, 32767));
    EXPECT_THAT(read(2, {-1.5, 0, 0.25, 1e9}), ElementsAre(-1.5, 0, 0.25, 1e9));
    EXPECT_THAT(read(6, {0, 258, 40000, 65535}), ElementsAre(0, 258, 40000, 65535));
    EXPECT_THAT(read(12, {0x3c00, 0xc100, 0x0001, 0x7bff}), ElementsAre(1, -2.5, 0x1p-24, 65504));
    EXPECT_EQ(io::find_non_finite(read(12, {0, 0, 0x7e00, 0})), 2);
  }
}

TEST_F(Images, ImodsBytesAreUnsignedUnlessItsFlagSaysOtherwise) {
  std::string bytes = support::mrc_bytes(2, 2, {1, 1, 1, 1, -56, -1, 0, 127}, {.mode = 0});
  EXPECT_THAT(second_image("a.st", bytes.replace(152, 5, "IMOD\4")), ElementsAre(200, 255, 0, 127));
  EXPECT_THAT(second_image("a.st", bytes.replace(156, 1, "\5")), ElementsAre(-56, -1, 0, 127));
}

TEST_F(Images, SpiderStacksInBothByteOrders) {
  for (const bool big : {false, true}) {
    EXPECT_THAT(
        second_image("a.stk", support::spider_stack_bytes(2, {1, 2, 3, 4, 5, 6, 7, -8}, big)),
        ElementsAre(5, 6, 7, -8));
  }
}

TEST_F(Images, TheFormatComesFromTheExtensionOrASuffix) {
  const std::string stack = support::mrc_bytes(2, 2, {0, 0, 0, 0, 1, 2, 3, 4});
  EXPECT_THAT(second_image("A.MRCS", stack), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(second_image("a.dat:mrcs", stack), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(refusal("a.dat", stack), HasSubstr("cannot tell the format"));
}

TEST_F(Images, DamagedFilesAreRefused) {
  const std::string stack = support::mrc_bytes(2, 2, std::vector<double>(8));
  EXPECT_THAT(refusal("a.mrcs", stack.substr(0, stack.size() - 1)), HasSubstr("it has 1055 bytes"));
  EXPECT_THAT(refusal("a.mrcs", ""), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.mrcs", std::string(2000, 'x')), HasSubstr("not an MRC file"));
  EXPECT_THAT(refusal("a.mrcs", std::string(stack).replace(12, 1, "\4")), HasSubstr("MRC mode 4"));
  EXPECT_THAT(refusal("a.stk", std::string(2000, 'x')), HasSubstr("Spider"));
}

TEST_F(Images, AnMrcMapHasA2014HeaderWithItsPixelSize) {
  const std::string bytes = written("map.mrc", "line\nbreak");
  EXPECT_EQ(bytes.size(), 1024 + 27 * 4);
  EXPECT_THAT((std::array{word<int>(bytes, 2), word<int>(bytes, 3), word<int>(bytes, 9),
                          word<int>(bytes, 22), word<int>(bytes, 27), word<int>(bytes, 55)}),
              ElementsAre(3, 2, 3, 1, 20140, 1));
  EXPECT_THAT((std::array{word<float>(bytes, 12), word<float>(bytes, 19), word<float>(bytes, 20),
                          word<float>(bytes, 21)}),
              ElementsAre(3.75, -3, 23, 10));
  EXPECT_NEAR(word<float>(bytes, 54), std::sqrt((27 * 27 - 1) / 12.0), 1e-5);
  EXPECT_EQ(bytes.substr(208, 6), "MAP DD");
  EXPECT_EQ(bytes.substr(224, 11), "line?break ");
}

TEST_F(Images, MapsComeBackAsWritten) {
  for (const char* name : {"map.mrc", "map.vol"}) {
    written(name, "test");
    EXPECT_EQ(support::read_cube(name)(1, 0, -1), 2) << name;
    const io::Map map = io::read_map(name);
    EXPECT_EQ(map.row(0, 1)[2], 2) << name;
    EXPECT_EQ(map.pixel_size(), 1.25) << name;
  }
}

TEST_F(Images, NumpyListsKeepDoublePrecision) {
  std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  support::write_file("list.npy", std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' +
                                      support::bytes_of({0.1, 16777217}, "<f8"));
  EXPECT_THAT(io::read_npy_numbers("list.npy"), ElementsAre(0.1, 16777217));
}

TEST_F(Images, AnEdfWavelengthMayBeInMetresAngstromsOrNanometres) {
  for (const std::string value : {"0.98e-10", "0.98", "0.98 A", "0.098 nm"}) {
    support::write_file(
        "a.edf", "{\nDim_1 = 2 ;\nDataType = UnsignedByte ;\nWavelength = " + value + " ;\n}\nab");
    EXPECT_DOUBLE_EQ(io::open_edf_frames("a.edf")->about.origin_of(0).notes.wavelength.value_or(0),
                     0.98e-10)
        << value;
  }
}

TEST_F(Images, AnEdfGeneralHeaderGivesTheDefaultWavelength) {
  const std::string image = "{\nDim_1 = 2 ;\nDataType = UnsignedByte ;\n";
  support::write_file("a.edf", "{\nEDF_DataFormatVersion = 2.40 ;\nWaveLength = 1e-10 ;\n}\n" +
                                   image + "}\nab" + image + "WaveLength = 2e-10 ;\n}\ncd");
  const auto frames = io::open_edf_frames("a.edf");
  EXPECT_EQ(frames->about.origin_of(0).notes.wavelength, 1e-10);
  EXPECT_EQ(frames->about.origin_of(1).notes.wavelength, 2e-10);
}

}  // namespace
