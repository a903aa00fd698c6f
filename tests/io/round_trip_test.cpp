// What the writers write, the readers read back, for random shapes and values.

#include <gmock/gmock.h>

#include <random>

#include "io/beamline/poni.hpp"
#include "io/codecs/lz4_chunk.hpp"
#include "io/images/map.hpp"
#include "io/stacks/stack_writer.hpp"
#include "runtime/run/checkpoint_file.hpp"
#include "scan/scan.hpp"
#include "support/inputs/files.hpp"

namespace {

using namespace asterism;

class RoundTrip : public testing::TestWithParam<unsigned> {
 protected:
  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  double any_number() {
    return std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random_), between(-40, 40));
  }

  std::vector<float> any_floats(int count) {
    std::vector<float> values(static_cast<std::size_t>(count));
    for (float& value : values) value = static_cast<float>(any_number());
    return values;
  }

 private:
  support::Scratch scratch_;
  std::mt19937 random_{GetParam()};
};

TEST_P(RoundTrip, Maps) {
  for (const std::string name : {"map.mrc", "map.vol"}) {
    const int box = between(2, 40);
    const io::Map map(box, between(1, 400) / 64.0);
    const std::vector<float> values = any_floats(box * box * box);
    std::ranges::copy(values, map.values().begin());
    OutputFile file(name);
    write_map(file, io::parse_image_name(name).format, map, "a map");
    file.commit();
    const io::Map back = io::read_map(name);
    EXPECT_TRUE(std::ranges::equal(back.values(), values)) << name;
    EXPECT_EQ(back.pixel_size(), map.pixel_size()) << name;
  }
}

TEST_P(RoundTrip, Stacks) {
  for (const std::string name : {"stack.tif", "stack.h5", "stack.mrc", "folder/"}) {
    io::StackHeader header{.width = between(1, 70), .height = between(1, 70), .parameter = "z"};
    header.values.resize(static_cast<std::size_t>(between(1, 12)));
    const asterism::OutputKind kind;
    io::StackWriter writer({"`output`", name, {0, header.depth()}, kind, ""}, header);
    std::map<int, std::vector<float>> slices;
    for (int slice = header.depth() - 1; slice >= 0; --slice) {
      slices[slice] = any_floats(header.width * header.height);
      writer.write(slice, std::as_bytes(std::span(slices[slice])));
    }
    for (OutputFile& file : writer.finish()) file.commit();
    const io::FrameSet back = scan::open_frames(name, {}, {});
    ASSERT_EQ(back.size(), header.depth()) << name;
    ASSERT_EQ(back.frames->about.width, header.width) << name;
    std::vector<float> pixels(back.frames->pixels());
    for (const auto& [slice, values] : slices) {
      back.read(slice, 0, io::PixelBuffer::of(pixels));
      EXPECT_EQ(pixels, values) << name;
    }
  }
}

TEST_P(RoundTrip, Lz4Chunks) {
  for (const std::size_t element_bytes : {1U, 2U, 4U, 8U}) {
    const io::ChunkFormat format{between(0, 2) > 0, element_bytes};
    std::vector<std::byte> raw(element_bytes * static_cast<std::size_t>(between(1, 20000)));
    const int most = between(0, 255);
    for (std::byte& byte : raw) byte = static_cast<std::byte>(between(0, most));
    std::vector<std::byte> back(raw.size());
    EXPECT_TRUE(decode_chunk(encode_chunk(raw, format), format, back) && back == raw);
  }
}

TEST_P(RoundTrip, Poni) {
  const Poni poni{.pixel = {std::abs(any_number()), std::abs(any_number())},
                  .orientation = between(1, 4),
                  .distance = std::abs(any_number()),
                  .poni = {any_number(), any_number()},
                  .rotation = {any_number(), any_number(), any_number()},
                  .wavelength = std::abs(any_number())};
  support::write_file("setup.poni", io::format_poni(poni));
  const auto numbers = [](const Poni& p) {
    return std::tie(p.pixel, p.orientation, p.distance, p.poni, p.rotation, p.wavelength);
  };
  EXPECT_TRUE(numbers(io::read_poni("setup.poni")) == numbers(poni));
}

TEST_P(RoundTrip, Checkpoints) {
  runtime::Ranks alone(nullptr);
  const runtime::CheckpointFile::Shape shape{static_cast<std::size_t>(between(1, 200)), 6000};
  std::map<std::size_t, std::string> records;
  for (std::uint64_t save = 1; save <= 4; ++save) {
    runtime::CheckpointFile file(
        alone, "run.checkpoint", [](std::uint32_t) { return runtime::RunFingerprint(); }, shape);
    for (const auto& [record, bytes] : records) EXPECT_EQ(file.load(record, {}), bytes);
    for (std::size_t record = 0; record < shape.records;
         record += static_cast<std::size_t>(between(1, 9))) {
      records[record].assign(static_cast<std::size_t>(between(1, 6000)),
                             static_cast<char>(between(0, 99)));
      file.store(record, save, {std::as_bytes(std::span(records[record]))});
    }
    file.commit();
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, RoundTrip, testing::Range(0U, 8U));

}  // namespace
