#include <random>

#include "io/codecs/lz4_chunk.hpp"
#include "support/each_device.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::ChunkStyle;
using support::random_stack;
using support::Stack;

class Decoding : public support::FixtureOnEachDevice<support::SmallFrames> {
 protected:
  // Noise, long runs and short periods, for every kind of literal and match.
  static Stack varied_frames(int most) {
    Stack stack = random_stack(131, 97, 4, 0, most);
    for (int i = 0; i < 131 * 97; ++i) {
      stack(1, 0, i) = i % 701 < 690 ? 0 : stack(0, 0, i);
      stack(2, 0, i) = stack(0, 0, i % (1 + i / 300));
      stack(3, 0, i) = std::fmod(stack(3, 0, i), 3);
    }
    return stack;
  }
};

ON_EACH_DEVICE(Decoding);

TEST_P(Decoding, EveryElementAndBlockSize) {
  for (const auto& [type, most] : {std::pair("<u1", 255), {"<u2", 65535}, {"<u4", 2000000000}}) {
    frames = varied_frames(most);
    for (const ChunkStyle& style : std::vector<ChunkStyle>{{type, true, 8192},
                                                           {type, true, 288},
                                                           {type, true, 32768},
                                                           {type, false, 5000},
                                                           {type, false, 1 << 30}}) {
      support::write_packed("frames.h5", frames, style);
      SCOPED_TRACE(fmt::format("{} {} {}", type, style.bitshuffle, style.block_bytes));
      expect_right_patterns("-i frames.h5 --report report.json");
      EXPECT_THAT(support::placements("report.json", "frames_decode"),
                  testing::ElementsAre(testing::StartsWith(GetParam() == "Gpu" ? "cuda" : "cpu")));
    }
  }
}

TEST_P(Decoding, ADamagedChunkIsNamed) {
  frames = varied_frames(9);
  for (const bool bitshuffle : {true, false}) {
    const ChunkStyle style{"<u4", bitshuffle};
    const std::vector<std::string> whole = support::compress_frames(frames, style);
    const std::string& good = whole[2];
    const auto with = [&](std::size_t place, const std::string& bytes) {
      return std::string(good).replace(place, bytes.size(), bytes);
    };
    // The chunk's size, the blocks' size, a block's length, endless literals, a match before the
    // start.
    for (const std::string& bad :
         {good.substr(0, good.size() - 9), good + "more", good.substr(0, 7), with(6, "\x01"),
          with(10, "\x01"), with(12, "\x7f"), with(16, std::string(60, '\xff')),
          with(16, "\x0f\xff\xff")}) {
      support::write_chunks("frames.h5", frames, style, {whole[0], whole[1], bad, whole[3]});
      support::expect_refusal(variables + command + "-i frames.h5",
                              {"frame 2 of frames.h5", "damaged"});
    }
  }
}

TEST_P(Decoding, RandomDamageNeverCrashes) {
  frames = varied_frames(9);
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same damage each time
  for (const bool bitshuffle : {true, false}) {
    // Many frames with whole framing, so that one run gives the decoder much to stumble over.
    const ChunkStyle style{"<u4", bitshuffle, bitshuffle ? 8192U : 1U << 30U};
    const std::vector<std::string> whole = support::compress_frames(frames, style);
    std::vector<std::string> chunks;
    for (std::size_t i = 0; i < 64; ++i) {
      std::string& chunk = chunks.emplace_back(whole[i % 4]);
      for (const auto& block : asterism::io::list_blocks(std::as_bytes(std::span(whole[i % 4])),
                                                         {bitshuffle, 4}, 4 * 131 * 97)) {
        for (int k = 0; k < 3; ++k)
          chunk[block.from + random() % block.stored_bytes] = static_cast<char>(random());
      }
    }
    support::write_chunks("frames.h5", random_stack(131, 97, 64, 0, 1), style, chunks);
    support::expect_refusal(variables + command + "-i frames.h5", {"of frames.h5", "damaged"});
  }
}

TEST(Chunks, OurEncoderWritesWhatOthersDo) {
  for (const auto& [type, size] : {std::pair("<u1", 1U), {"<u2", 2U}, {"<u4", 4U}, {"<f8", 8U}}) {
    const Stack frame = random_stack(131, 97, 1, 0, 200);
    const std::string raw = support::bytes_of(frame.values, type);
    const auto chunk = asterism::io::encode_chunk(std::as_bytes(std::span(raw)), {true, size});
    EXPECT_TRUE(std::string(reinterpret_cast<const char*>(chunk.data()), chunk.size()) ==
                support::compress_frame(frame, {type}))
        << type;
  }
}

}  // namespace
