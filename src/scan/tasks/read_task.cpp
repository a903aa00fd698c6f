#include "scan/tasks/read_task.hpp"

#include <cstring>

#include "codelets/arrays/gpu_arrays.hpp"

namespace asterism::scan {
namespace {

std::size_t pixels_of(const Scan& scan, int rows) {
  return static_cast<std::size_t>(rows) * static_cast<std::size_t>(scan.frame_width());
}

void copy(const io::PixelBuffer& from, const io::PixelBuffer& to) {
  std::memcpy(to.data, from.data, to.bytes().size());
}

/// Takes one of the `rows` from its sinogram to all these views. `room` is for the sinogram.
void read_sinogram(const Scan& scan, std::span<const int> numbers, const Span& rows, int row,
                   const io::PixelBuffer& views, std::vector<float>& room) {
  const auto [first, last] = std::ranges::minmax(numbers);
  const std::size_t width = pixels_of(scan, 1);
  room.resize(pixels_of(scan, last + 1 - first));
  const io::PixelBuffer page{views.type, room.data(), room.size()};
  scan.pages.read(rows.first + row, first, page);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    copy(page.part(pixels_of(scan, numbers[i] - first), width),
         views.part(i * pixels_of(scan, rows.count) + pixels_of(scan, row), width));
  }
}

}  // namespace

void read_view(const Scan& scan, int number, const Span& rows, const io::PixelBuffer& pixels) {
  if (!scan.sinograms) return scan.pages.read(number, rows.first, pixels);
  for (int row = 0; row < rows.count; ++row)
    scan.pages.read(rows.first + row, number,
                    pixels.part(pixels_of(scan, row), pixels_of(scan, 1)));
}

void read_views(const Scan& scan, std::span<const int> numbers, const Span& rows,
                std::span<float> values) {
  if (const auto views = scan.views_in_memory();
      views && views->is_on_gpu() && numbers.size() > 1) {
    return arrays::gather_to_host(views->part({0, views->count}, rows),
                                  {numbers.begin(), numbers.end()}, values.data());
  }
  const io::PixelBuffer pixels = io::PixelBuffer::of(values);
  const std::size_t size = pixels_of(scan, rows.count);
  // A few rows of a page are quicker to read one by one, unless they are compressed together.
  if (scan.sinograms && scan.pages.frames->about.rows_per_chunk > 1) {
    std::vector<float> room;
    for (int row = 0; row < rows.count; ++row)
      read_sinogram(scan, numbers, rows, row, pixels, room);
    return;
  }
  for (std::size_t i = 0; i < numbers.size(); ++i)
    read_view(scan, numbers[i], rows, pixels.part(i * size, size));
}

std::vector<int> spread_views(const Scan& scan, int most) {
  const std::size_t all = scan.view_numbers.size();
  const std::size_t count = std::min(all, static_cast<std::size_t>(most));
  std::vector<int> numbers(count);
  for (std::size_t i = 0; i < count; ++i)
    numbers[i] = scan.view_numbers[(2 * i + 1) * all / (2 * count)];
  return numbers;
}

std::vector<runtime::Access> ReadViewsTask::accesses() const {
  std::vector<runtime::Access> all(raws.size());
  std::transform(raws.begin(), raws.end(), all.begin(), runtime::writes<std::uint16_t>);
  return all;
}

double ReadViewsTask::work() const {
  double pixels = 0;
  for (const Span& some : rows) pixels += 1.0 * views.count * some.count * scan->frame_width();
  return pixels * static_cast<double>(bytes_of(scan->raw_type()));
}

void ReadViewsTask::run(const runtime::CpuContext& on) const {
  const auto numbers =
      std::span(scan->view_numbers).subspan(static_cast<std::size_t>(views.first), views.size());
  Span all_rows;
  for (const Span& some : rows) all_rows = all_rows.joined(some);
  const auto array_of = [&](std::size_t block) {
    return io::PixelBuffer{scan->raw_type(), on.arrays[raws[block]],
                           views.size() * pixels_of(*scan, rows[block].count)};
  };
  const auto place_of = [&](std::size_t block, std::size_t view) {
    const std::size_t size = pixels_of(*scan, rows[block].count);
    return array_of(block).part(view * size, size);
  };

  // A whole page passes through here if it goes to several places.
  std::vector<float> room(pixels_of(*scan, rows.size() > 1 ? all_rows.count : 0));
  if (scan->sinograms) {
    on.team.share(all_rows.size(), [&](std::size_t row) {
      read_sinogram(*scan, numbers, all_rows, static_cast<int>(row), array_of(0), room);
    });
    return;
  }
  const io::PixelBuffer page{scan->raw_type(), room.data(), room.size()};
  on.team.share(views.size(), [&](std::size_t view) {
    read_view(*scan, numbers[view], all_rows, rows.size() > 1 ? page : place_of(0, view));
    for (std::size_t block = 0; rows.size() > 1 && block < rows.size(); ++block) {
      const io::PixelBuffer place = place_of(block, view);
      copy(page.part(pixels_of(*scan, rows[block].first - all_rows.first), place.count), place);
    }
  });
}

}  // namespace asterism::scan
