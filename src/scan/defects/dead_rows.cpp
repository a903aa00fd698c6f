#include "scan/defects/defects.hpp"

#include <cmath>

#include "base/log.hpp"
#include "base/maths/quantile.hpp"
#include "base/numbers_text.hpp"
#include "runtime/run/run.hpp"

namespace asterism::scan {
namespace {

class MendedFrames final : public io::Frames {
 public:
  MendedFrames(std::shared_ptr<const Frames> source, std::vector<Span> bands)
      : Frames(source->about), source_(std::move(source)), bands_(std::move(bands)) {}

  void read(int frame, int first_row, const io::PixelBuffer& pixels) const override {
    source_->read(frame, first_row, pixels);
    const auto width = static_cast<std::size_t>(about.width);
    const int end = first_row + static_cast<int>(pixels.count / width);
    for (const Span& band : bands_) {
      if (band.end() <= first_row || band.first >= end) continue;
      std::vector<float> around((band.size() + 2) * width);
      source_->read(frame, band.first - 1, io::PixelBuffer::of(around));
      for (int row = std::max(band.first, first_row); row < std::min(band.end(), end); ++row) {
        const float share =
            static_cast<float>(row + 1 - band.first) / static_cast<float>(band.count + 1);
        io::with_exact_type(pixels.type, [&]<class Pixel>(Pixel) {
          Pixel* out =
              static_cast<Pixel*>(pixels.data) + static_cast<std::size_t>(row - first_row) * width;
          for (std::size_t x = 0; x < width; ++x) {
            const float value = std::lerp(around[x], around[around.size() - width + x], share);
            out[x] = static_cast<Pixel>(std::is_integral_v<Pixel> ? std::round(value) : value);
          }
        });
      }
    }
  }

  [[nodiscard]] std::string name_of(int frame) const override { return source_->name_of(frame); }

 private:
  std::shared_ptr<const Frames> source_;
  std::vector<Span> bands_;
};

/// The median of some pixels of each row of the middle frame; zeros if there is none.
std::vector<float> row_levels(const io::FrameSet& set, const Scan& scan) {
  const auto width = static_cast<std::size_t>(scan.frame_width());
  std::vector<float> levels(static_cast<std::size_t>(scan.frame_height()));
  if (set.size() == 0) return levels;
  const std::size_t band =
      std::max<std::size_t>(static_cast<std::size_t>(set.frames->about.rows_per_chunk), 128);
  std::vector<float> pixels(std::min(band, levels.size()) * width);
  for (std::size_t row = 0; row < levels.size(); ++row) {
    if (row % band == 0) {
      set.read(set.size() / 2, static_cast<int>(row),
               io::PixelBuffer::of(pixels).part(0, std::min(band, levels.size() - row) * width));
    }
    std::vector<float> some;
    for (std::size_t x = 0; x < width; x += width / 64 + 1) {
      const float value = pixels[row % band * width + x];
      some.push_back(std::isfinite(value) ? value : 0);
    }
    levels[row] = quantile(some, 0.5);
  }
  return levels;
}

std::vector<Span> find_dead_bands(const runtime::Engine& engine, const Scan& scan) {
  constexpr int most_rows = 3;
  std::array<std::vector<float>, 2> levels;
  engine.parallel_for(
      2, [&](std::size_t i) { levels[i] = row_levels(i == 0 ? scan.flats[0] : scan.darks, scan); });
  const auto beam = [&](int row) {
    return levels[0][static_cast<std::size_t>(row)] - levels[1][static_cast<std::size_t>(row)];
  };
  const auto is_stuck = [&](int row) {
    return levels[0][static_cast<std::size_t>(row)] == UINT16_MAX;
  };
  std::vector<Span> bands;
  for (int first = 1; first + 1 < scan.frame_height(); ++first) {
    for (int end = first + 1; end <= first + most_rows && end < scan.frame_height(); ++end) {
      const auto [low, high] = std::minmax({beam(first - 1), beam(end)});
      bool is_dead = low >= 20 && low > 0.5F * high;
      for (int row = first; row < end; ++row)
        is_dead =
            is_dead && (beam(row) < 0.1F * low || (is_stuck(row) && beam(row) > 1.25F * high));
      if (!is_dead) continue;
      bands.push_back({first, end - first});
      first = end;
      break;
    }
  }
  return bands;
}

}  // namespace

std::shared_ptr<const io::Frames> with_rows_mended(std::shared_ptr<const io::Frames> frames,
                                                   const std::vector<Span>& bands) {
  if (bands.empty()) return frames;
  return std::make_shared<MendedFrames>(std::move(frames), bands);
}

void mend_dead_rows(runtime::Run& run, Scan& scan) {
  if (scan.flats.empty() || scan.sinograms || scan.frame_height() < 3) return;
  const std::vector<Span> bands =
      run.ranks().list_from_root([&] { return find_dead_bands(run.engine(), scan); });
  if (bands.empty()) return;
  std::vector<int> rows;
  for (const Span& band : bands) {
    for (int row = band.first; row < band.end(); ++row) rows.push_back(row);
  }
  log(run.options(), LogLevel::warning,
      "some rows of the detector are dead or stuck, and are interpolated from those beside them: "
      "{}",
      describe_numbers(rows));
  const auto mend = [&](io::FrameSet& set) {
    if (set.size() > 0) set.frames = with_rows_mended(set.frames, bands);
  };
  scan.dead_rows = bands;
  mend(scan.pages);
  mend(scan.darks);
  for (io::FrameSet& series : scan.flats) mend(series);
}

}  // namespace asterism::scan
