#include "scan/write_task.hpp"

#include "io/images.hpp"
#include "io/png.hpp"
#include "runtime/fail.hpp"

namespace asterism::scan {

void Destination::finish(runtime::Run& run) {
  if (!preview_path.empty())
    run.create(preview_path)
        .write(io::draw_image(preview, static_cast<std::size_t>(writer.header().width)));
  run.adopt(writer.finish());
}

void WriteTask::run(const runtime::CpuContext& on) const {
  const io::StackHeader& header = destination->writer.header();
  const std::size_t size = header.slice_bytes() / sizeof(float);
  on.team.share(slices.size(), [&](std::size_t i) {
    const int slice = slices.first + static_cast<int>(i);
    const std::span<const float> values(on.arrays[voxels] + i * size, size);
    if (io::find_non_finite(values))
      fail_input("slice {} overflows single precision; look for extreme pixels", slice);
    destination->writer.write(slice, std::as_bytes(values));
    if (!destination->preview_path.empty() && slice == std::ssize(header.values) / 2)
      destination->preview.assign(values.begin(), values.end());
  });
}

}  // namespace asterism::scan
