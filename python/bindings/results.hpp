#pragma once

#include "members.hpp"

namespace asterism::python {

/// A dict with the members of the class in asterism/_results.py, but for the arrays that the
/// Listener has allocated.
nb::object fields_of(const FourierResult& result);
nb::object fields_of(const BackprojectResult& result);
nb::object fields_of(const SartResult& result);
nb::object fields_of(const SolveResult& result);
nb::object fields_of(const ForwardResult& result);
nb::object fields_of(const IntegrateResult& result);
nb::object fields_of(const RegridResult& result);
nb::object fields_of(const MapComparison& result);
nb::object fields_of(const PostprocessResult& result);
nb::object fields_of(const MaskResult& result);
nb::object fields_of(const ProjectResult& result);

template <class Body>
nb::object fields_from(Call& call, const Body& body) {
  decltype(body()) result;
  call.run([&] { result = body(); });
  return fields_of(result);
}

}  // namespace asterism::python
