#include "scan/write_task.hpp"

#include "io/images.hpp"
#include "io/png.hpp"
#include "runtime/fail.hpp"

namespace asterism::scan {

Destination::Destination(runtime::Run& run, const io::StackName& name, io::StackHeader header)
    : run_(run), header_(std::move(header)) {
  if (!run.ranks().is_first()) return;
  if (!name.plan.files.empty()) {
    writer_.emplace(name, header_);
    return;
  }
  run.engine().require_memory(static_cast<double>(header_.slice_bytes()) * header_.depth(),
                              "returning all the slices");
  values_.resize(slice_size() * header_.values.size());
}

void Destination::write(int slice, std::span<const float> values) {
  if (io::find_non_finite(values))
    fail_input("slice {} overflows single precision; look for extreme pixels", slice);
  if (writer_) {
    writer_->write(slice, std::as_bytes(values));
  } else {
    std::ranges::copy(values, &values_[static_cast<std::size_t>(slice) * values.size()]);
  }
  if (!run_.options().preview.empty() && slice == header_.depth() / 2)
    preview_.assign(values.begin(), values.end());
}

std::vector<float> Destination::finish() {
  if (!preview_.empty())
    run_.create(run_.options().preview)
        .write(io::draw_image(preview_, static_cast<std::size_t>(header_.width)));
  if (writer_) run_.adopt(writer_->finish());
  return std::move(values_);
}

void WriteTask::run(const runtime::CpuContext& on) const {
  const std::size_t size = destination->slice_size();
  on.team.share(slices.size(), [&](std::size_t i) {
    destination->write(slices.first + static_cast<int>(i), {on.arrays[voxels] + i * size, size});
  });
}

}  // namespace asterism::scan
