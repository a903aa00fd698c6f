#include "projector.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/vector.h>

#include "members.hpp"

namespace asterism::python {
namespace {

/// A Projector, after all that must outlive it.
struct BoundProjector {
  BoundProjector(nb::object its_runtime, const nb::dict& values, nb::object listener,
                 const std::array<int, 3>& size)
      : runtime(std::move(its_runtime)), call(std::move(listener)) {
    Members members(values, call);
    ForwardOptions options;
    members.fill(options);
    const RunOptions run = members.run_options();
    auto& own = nb::cast<Runtime&>(runtime);
    call.run([&] {
      auto [volume, projections] = geometry_of(options, size, run);
      projector.emplace(own, volume, std::move(projections), run);
    });
    call.arrays.clear();
  }

  void apply(nb::handle input, nb::handle output, bool is_transposed) {
    HeldArrays held;
    const Array given = held.read(input, "the input");
    const View result = held.write(output, "`into`");
    call.run([&] {
      is_transposed ? projector.value().adjoint(given, result)
                    : projector.value().forward(given, result);
    });
  }

  [[nodiscard]] std::array<int, 3> shape() const {
    const ProjectionGeometry& geometry = projector.value().projections();
    return {static_cast<int>(geometry.views.size()), geometry.rows, geometry.columns};
  }

  nb::object runtime;
  Call call;
  std::optional<Projector> projector;
};

/// A MapProjector, likewise.
struct BoundMapProjector {
  BoundMapProjector(nb::object its_runtime, const nb::dict& values, nb::object listener, int box)
      : runtime(std::move(its_runtime)), call(std::move(listener)) {
    Members members(values, call);
    ProjectOptions options;
    members.fill(options);
    const RunOptions run = members.run_options();
    auto& own = nb::cast<Runtime&>(runtime);
    call.run([&] { projector.emplace(own, options, box, run); });
    call.arrays.clear();
  }

  void apply(nb::handle input, nb::handle output, bool is_transposed,
             const std::vector<int>& chosen) {
    HeldArrays held;
    const Array given = held.read(input, "the input");
    const View result = held.write(output, "`into`");
    call.run([&] {
      is_transposed ? projector.value().adjoint(given, result, chosen)
                    : projector.value().forward(given, result, chosen);
    });
  }

  [[nodiscard]] Sides shape() const { return projector.value().image_sides(); }

  nb::object runtime;
  Call call;
  std::optional<MapProjector> projector;
};

}  // namespace

void add_projector(nb::module_& module) {
  nb::class_<BoundProjector>(module, "Projector")
      .def(nb::init<nb::object, const nb::dict&, nb::object, const std::array<int, 3>&>())
      .def("apply", &BoundProjector::apply)
      .def("shape", &BoundProjector::shape);
  nb::class_<BoundMapProjector>(module, "MapProjector")
      .def(nb::init<nb::object, const nb::dict&, nb::object, int>())
      .def("apply", &BoundMapProjector::apply)
      .def("shape", &BoundMapProjector::shape);
}

}  // namespace asterism::python
