#pragma once

#include <mutex>

#include "codelets/arrays/gpu_arrays.hpp"
#include "runtime/run/run.hpp"

namespace asterism::pipeline {

/// An operation's description of one array of results.
struct SinkRequest {
  /// The option that holds the destination, as messages mark it.
  std::string_view option;
  const Destination& destination;
  /// Two or three.
  Sides sides;
  bool has_file;
  /// For the message if the result's own vectors do not fit, and how many of this size it has.
  std::string_view purpose;
  int vectors = 1;
  /// If the first is an array, the destination may not overlap it.
  std::vector<Input> inputs{};
  /// Every rank gets results of its own, and not only rank 0.
  bool is_of_each_rank = false;
};

/// Asks a destination for its View, and refuses one that does not fit the result or that overlaps
/// the first input. `owner` then keeps it alive.
io::StridedImages make_result(const Destination& destination, std::string_view option,
                              const Sides& sides, Element element, const std::vector<Input>& inputs,
                              std::shared_ptr<const void>& owner);

/// The place of one array of results: a file, which the operation writes in its own format; memory,
/// which is the caller's View or else a vector for the result; or nowhere, on all ranks but 0.
/// T is float or std::uint32_t.
template <class T>
class Sink {
 public:
  /// Refuses a View that does not fit the result.
  Sink(runtime::Run& run, const SinkRequest& request);

  [[nodiscard]] bool is_file() const { return is_file_; }
  [[nodiscard]] bool is_nowhere() const { return is_nowhere_; }

  /// Into memory, from any thread: whole rows, from that element of the packed array on.
  void write(std::size_t first, std::span<const T> values);

  /// Whether the View is on a GPU, on which the job then stays, and no preview needs the values on
  /// the host. If so, use store() in place of write().
  bool stays_on_gpu(runtime::Job& job) const;
  /// Submits the copy of a packed buffer to these rows of these images.
  void store(runtime::Job& job, runtime::Ref<T> buffer, const Span& images, const Span& rows);
  /// Of each image of the View, once its tasks have ended. Empty if nothing was stored.
  [[nodiscard]] std::vector<arrays::ImageMoments> measure_stored() const;
  [[nodiscard]] const io::StridedImages& view() const { return view_.value(); }

  /// Empty unless the values went to the vector. Further writes start another.
  std::vector<T> take() { return std::exchange(values_, {}); }

 private:
  bool is_nowhere_;
  bool is_file_;
  bool has_preview_;
  bool has_stored_ = false;
  std::size_t size_;
  std::optional<io::StridedImages> view_;
  std::shared_ptr<const void> owner_;
  /// Made at the first write.
  std::vector<T> values_;
  std::mutex allocation_;
};

}  // namespace asterism::pipeline
