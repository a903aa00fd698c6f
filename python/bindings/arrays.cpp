#include "arrays.hpp"

#include <string>

#include "asterism/error.hpp"

namespace asterism::python {
namespace {

Element element_from(const nb::dlpack::dtype& type, std::string_view name) {
  using enum Element;
  constexpr nb::dlpack::dtype half{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};
  for (const auto& [known, element] : {std::pair(nb::dtype<std::int8_t>(), int8),
                                       {nb::dtype<std::uint8_t>(), uint8},
                                       {nb::dtype<std::int16_t>(), int16},
                                       {nb::dtype<std::uint16_t>(), uint16},
                                       {nb::dtype<std::int32_t>(), int32},
                                       {nb::dtype<std::uint32_t>(), uint32},
                                       {nb::dtype<std::int64_t>(), int64},
                                       {nb::dtype<std::uint64_t>(), uint64},
                                       {half, float16},
                                       {nb::dtype<float>(), float32},
                                       {nb::dtype<double>(), float64},
                                       {nb::dtype<bool>(), boolean}}) {
    if (type == known) return element;
  }
  throw InputError(
      std::string(name) +
      " has elements of another type than integers, bool, float16, float32 or float64");
}

Device device_from(const nb::ndarray<nb::ro>& array, std::string_view name) {
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
      return {};
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return {DeviceKind::cuda, array.device_id()};
    default:
      throw InputError(std::string(name) + " is neither on the host nor on an NVIDIA GPU");
  }
}

}  // namespace

Array HeldArrays::read(nb::handle object, std::string_view name) {
  const auto& array = arrays_.emplace_back(nb::cast<nb::ndarray<nb::ro>>(object, false));
  return {array.data(),
          {element_from(array.dtype(), name),
           {array.shape_ptr(), array.shape_ptr() + array.ndim()},
           {array.stride_ptr(), array.stride_ptr() + array.ndim()},
           device_from(array, name)}};
}

View HeldArrays::write(nb::handle object, std::string_view name) {
  const Array array = read(object, name);
  return {const_cast<void*>(array.data), array};
}

}  // namespace asterism::python
