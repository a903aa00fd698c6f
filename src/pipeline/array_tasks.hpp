#pragma once

#include "codelets/arrays/gpu_arrays.hpp"
#include "pipeline/arrays.hpp"
#include "runtime/tasks/job.hpp"

// Tasks that copy between a caller's array on a GPU and a job's packed buffer. The job must be kept
// on that GPU; they run on the CPU only if it has no room for the buffer.
namespace asterism::pipeline {

/// The task buffer[i] = array[pages[first_page + i]], converted to `type`. A negative page gives
/// zeros.
struct LoadArrayTask {
  static constexpr runtime::Codelet codelet{"array_load", 1, "pixel"};

  /// Its count is that of the buffer's images.
  io::StridedImages array;
  const runtime::Handle* buffer;
  io::PixelType type;
  /// Without them, image i is page i.
  runtime::Ref<int> pages{};
  std::size_t first_page = 0;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    std::vector all = {runtime::Access{buffer, runtime::Mode::write}};
    if (pages.handle != nullptr) all.push_back(reads(pages));
    return all;
  }
  [[nodiscard]] double work() const { return array.count * static_cast<double>(array.pixels()); }

  [[nodiscard]] std::pair<const int*, io::StridedImages> bind(
      const runtime::TaskBuffers& buffers) const {
    return {pages.handle != nullptr ? buffers[pages] + first_page : nullptr,
            io::StridedImages::packed(buffers[runtime::Ref<std::byte>{buffer}], type, array.width,
                                      array.height, array.count)};
  }

  void run(const runtime::CpuContext& on) const {
    const auto bound = bind(on.arrays);
    on.team.share(static_cast<std::size_t>(array.count), [&](std::size_t i) {
      const int page = bound.first != nullptr ? bound.first[i] : static_cast<int>(i);
      const io::PixelBuffer pixels{type, bound.second.row_of(static_cast<int>(i), 0),
                                   array.pixels()};
      if (page >= 0) return read_rows(array, page, 0, pixels);
      std::ranges::fill(pixels.bytes(), std::byte{0});
    });
  }

  void run(const runtime::CudaContext& on) const {
    const auto [numbers, packed] = bind(on.arrays);
    arrays::copy_images(array, numbers, packed, on.worker);
  }
};

/// The task array[i] = buffer[i], in the array's type.
struct StoreArrayTask {
  static constexpr runtime::Codelet codelet{"array_store", 1, "pixel"};

  runtime::Ref<std::byte> buffer;
  io::StridedImages array;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(buffer)}; }
  [[nodiscard]] double work() const { return array.count * static_cast<double>(array.pixels()); }

  void run(const runtime::CpuContext& on) const {
    const std::size_t bytes = array.pixels() * bytes_of(array.type);
    on.team.share(static_cast<std::size_t>(array.count), [&](std::size_t i) {
      write_rows(array, static_cast<int>(i), 0, {on.arrays[buffer] + i * bytes, bytes});
    });
  }

  void run(const runtime::CudaContext& on) const {
    arrays::copy_images(io::StridedImages::packed(on.arrays[buffer], array.type, array.width,
                                                  array.height, array.count),
                        nullptr, array, on.worker);
  }
};

/// Submits one of these: on the array's GPU if the job can stay there, or else on the cores.
template <class Task>
void submit_beside(runtime::Job& job, const io::StridedImages& array, const Task& task) {
  if (job.keep_on(array.device)) return job.submit(task);
  const runtime::OnDevice on_cores(job, DeviceKind::cpu);
  job.submit(task);
}

}  // namespace asterism::pipeline
