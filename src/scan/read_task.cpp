#include "scan/read_task.hpp"

#include <cstring>

namespace asterism::scan {
namespace {

std::size_t pixels_of(const Scan& scan, int rows) {
  return static_cast<std::size_t>(rows) * static_cast<std::size_t>(scan.width);
}

void copy(const io::PixelBuffer& from, const io::PixelBuffer& to) {
  std::memcpy(to.data, from.data, to.bytes().size());
}

}  // namespace

void read_view(const Scan& scan, int view, const Span& rows, const io::PixelBuffer& pixels) {
  if (!scan.sinograms) return scan.pages.read(view, rows.first, pixels);
  for (int row = 0; row < rows.count; ++row)
    scan.pages.read(rows.first + row, view, pixels.part(pixels_of(scan, row), pixels_of(scan, 1)));
}

std::vector<runtime::Access> ReadTask::accesses() const {
  std::vector<runtime::Access> all(raws.size());
  std::transform(raws.begin(), raws.end(), all.begin(), runtime::writes<std::uint16_t>);
  return all;
}

double ReadTask::work() const {
  double pixels = 0;
  for (const Block& block : blocks)
    pixels += 1.0 * block.views.count * scan->with_margin(block.rows).count * scan->width;
  return pixels * static_cast<double>(bytes_of(scan->raw_type()));
}

void ReadTask::run(const runtime::CpuContext& on) const {
  const Span views = blocks.front().views;
  Span all_rows;
  for (const Block& block : blocks) all_rows = all_rows.joined(scan->with_margin(block.rows));
  const auto place_of = [&](std::size_t block, std::size_t view) {
    const std::size_t size = pixels_of(*scan, scan->with_margin(blocks[block].rows).count);
    return io::PixelBuffer{scan->raw_type(), on.arrays[raws[block]], views.size() * size}.part(
        view * size, size);
  };

  // A whole page passes through here if it goes to several places.
  const int frame_rows = blocks.size() > 1 ? all_rows.count : 0;
  std::vector<float> room(pixels_of(*scan, scan->sinograms ? views.count : frame_rows));
  const io::PixelBuffer page{scan->raw_type(), room.data(), room.size()};
  if (scan->sinograms) {
    const std::size_t width = pixels_of(*scan, 1);
    on.team.share(all_rows.size(), [&](std::size_t row) {
      scan->pages.read(all_rows.first + static_cast<int>(row), views.first, page);
      for (std::size_t view = 0; view < views.size(); ++view)
        copy(page.part(view * width, width), place_of(0, view).part(row * width, width));
    });
    return;
  }
  on.team.share(views.size(), [&](std::size_t view) {
    read_view(*scan, views.first + static_cast<int>(view), all_rows,
              blocks.size() > 1 ? page : place_of(0, view));
    for (std::size_t block = 0; blocks.size() > 1 && block < blocks.size(); ++block) {
      const io::PixelBuffer place = place_of(block, view);
      copy(page.part(pixels_of(*scan, scan->with_margin(blocks[block].rows).first - all_rows.first),
                     place.count),
           place);
    }
  });
}

}  // namespace asterism::scan
