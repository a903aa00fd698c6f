#pragma once

#include <mutex>

#include "operations/project/problem.hpp"
#include "pipeline/sink.hpp"

namespace asterism::project {

/// The place of finished images: a stack and its table, or the memory of a Sink.
class ImageSink {
 public:
  ImageSink(runtime::Run& run, const Problem& problem);

  [[nodiscard]] bool stays_on_gpu(runtime::Job& job) const { return sink_.stays_on_gpu(job); }

  /// An array that has come from another rank may only be read on the CPU.
  void submit(runtime::Job& job, runtime::Ref<float> pixels, const Span& images, bool is_own);

  /// Whole images, from any thread. Refuses values that are not finite.
  void write(int first_image, std::span<const float> values);

  /// On rank 0: completes the files, and returns the images that no file or View has taken.
  std::vector<float> finish();

 private:
  [[nodiscard]] std::vector<std::byte> header(const std::optional<io::Statistics>& values) const;

  runtime::Run& run_;
  const Problem& problem_;
  pipeline::Sink<float> sink_;
  const OutputFile* file_ = nullptr;
  std::size_t header_bytes_ = header({}).size();
  std::mutex mutex_;
  /// By the first image of each piece, so that their sum does not depend on the tasks' order.
  std::map<int, io::Statistics> statistics_;
  std::vector<float> preview_;
};

}  // namespace asterism::project
