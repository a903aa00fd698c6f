#include "pipeline/sink.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "pipeline/array_tasks.hpp"

namespace asterism::pipeline {

io::StridedImages make_result(const Destination& destination, std::string_view option,
                              const Sides& sides, Element element, const std::vector<Input>& inputs,
                              std::shared_ptr<const void>& owner) {
  View view = destination.make(sides, element);
  if (!reshape(view, sides) || view.element != element) {
    fail_input("{} has the sides {} in {}; expected {} in {}", option, fmt::join(view.sides, " x "),
               name_of(pixel_type_of(view.element)), fmt::join(sides, " x "),
               name_of(pixel_type_of(element)));
  }
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  for (std::size_t i = 0; i < view.strides.size(); ++i) {
    if (sides[i] > 1) axes.emplace_back(std::abs(view.strides[i]), sides[i]);
  }
  std::ranges::sort(axes);
  for (std::int64_t span = 0; const auto& [stride, side] : axes) {
    if (stride <= span) fail_input("{} has strides by which its elements overlap", option);
    span += (side - 1) * stride;
  }
  const io::StridedImages images = images_of(view, option);
  if (!inputs.empty() && inputs[0].array &&
      overlap(images, images_of(*inputs[0].array, inputs[0].name)))
    fail_input("{} overlaps the input array, which the result would destroy", option);
  owner = view.owner;
  return images;
}

template <class T>
Sink<T>::Sink(runtime::Run& run, const SinkRequest& request)
    : is_nowhere_(!run.ranks().is_root() && !request.is_of_each_rank),
      is_file_(!is_nowhere_ && request.has_file),
      has_preview_(!run.options().preview.empty()),
      size_(ArrayLayout(element_of<T>(), request.sides).size()) {
  if (request.has_file && request.destination.make)
    fail_input("`output` and {} both say where the result goes", request.option);
  if (is_nowhere_ || is_file_) return;
  if (!request.destination.make) {
    run.engine().require_memory(request.vectors * static_cast<double>(size_ * sizeof(T)),
                                request.purpose);
  } else {
    view_ = make_result(request.destination, request.option, request.sides, element_of<T>(),
                        request.inputs, owner_);
  }
}

template <class T>
void Sink<T>::write(std::size_t first, std::span<const T> values) {
  if (!view_) {
    {
      const std::lock_guard lock(allocation_);
      values_.resize(size_);
    }
    std::ranges::copy(values, &values_[first]);
    return;
  }
  const std::size_t pixels = view_->pixels();
  for (std::size_t count = 0; !values.empty(); first += count, values = values.subspan(count)) {
    count = std::min(values.size(), pixels - first % pixels);
    write_rows(*view_, static_cast<int>(first / pixels),
               static_cast<int>(first % pixels / static_cast<std::size_t>(view_->width)),
               std::as_bytes(values.first(count)));
  }
}

template <class T>
bool Sink<T>::stays_on_gpu(runtime::Job& job) const {
  return view_ && !has_preview_ && job.keep_on(view_->device);
}

template <class T>
void Sink<T>::store(runtime::Job& job, runtime::Ref<T> buffer, const Span& images,
                    const Span& rows) {
  job.submit(StoreArrayTask{{buffer.handle}, view().part(images, rows)});
  has_stored_ = true;
}

template <class T>
std::vector<arrays::ImageMoments> Sink<T>::measure_stored() const {
  return has_stored_ ? arrays::measure_images(view()) : std::vector<arrays::ImageMoments>();
}

template class Sink<float>;
template class Sink<std::uint32_t>;

}  // namespace asterism::pipeline
