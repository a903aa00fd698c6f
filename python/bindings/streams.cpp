#include "streams.hpp"

#include <nanobind/stl/vector.h>

#include "results.hpp"

namespace asterism::python {
namespace {

/// A stream of the library, after all that must outlive it.
template <class Stream, class Options>
struct BoundStream {
  BoundStream(nb::object its_runtime, const nb::dict& values, nb::object listener,
              nb::handle first_batch)
      : runtime(std::move(its_runtime)), call(std::move(listener)) {
    Members members(values, call);
    Options options;
    members.fill(options);
    const RunOptions run = members.run_options();
    const ImageShape shape = HeldArrays().read(first_batch, "the batch").shape();
    const int count = nb::cast<int>(values.get("count", nb::int_(0)));
    auto& own = nb::cast<Runtime&>(runtime);
    call.run([&] {
      if constexpr (std::is_same_v<Stream, FourierStream>) {
        stream = std::make_unique<Stream>(own, options, shape.width, run);
      } else if constexpr (std::is_same_v<Stream, BackprojectStream>) {
        stream = std::make_unique<Stream>(own, options, shape, count, run);
      } else {
        stream = std::make_unique<Stream>(own, options, shape, run);
      }
    });
  }

  /// Calls `body(batch)` without the GIL.
  void add(nb::handle images, const std::function<void(const Array&)>& body) {
    HeldArrays held;
    const Array batch = held.read(images, "the batch");
    call.run([&] { body(batch); });
  }

  nb::object finish() {
    return fields_from(call, [&] { return stream->finish(); });
  }

  nb::object runtime;
  Call call;
  std::unique_ptr<Stream> stream;
};

template <class Bound>
nb::class_<Bound> add_class(nb::module_& module, const char* name) {
  return nb::class_<Bound>(module, name)
      .def(nb::init<nb::object, const nb::dict&, nb::object, nb::handle>());
}

}  // namespace

void add_streams(nb::module_& module) {
  using Fourier = BoundStream<FourierStream, FourierOptions>;
  add_class<Fourier>(module, "FourierStream")
      .def("add",
           [](Fourier& self, nb::handle images, nb::handle columns) {
             const std::vector<Particle> particles = particles_from(columns);
             self.add(images, [&](const Array& batch) { self.stream->add(batch, particles); });
           })
      .def("finish", &Fourier::finish);

  using Backproject = BoundStream<BackprojectStream, BackprojectOptions>;
  add_class<Backproject>(module, "BackprojectStream")
      .def("add",
           [](Backproject& self, nb::handle views, int first) {
             self.add(views, [&](const Array& batch) { self.stream->add(first, batch); });
           })
      .def("finish", &Backproject::finish);

  using Regrid = BoundStream<RegridStream, RegridOptions>;
  add_class<Regrid>(module, "RegridStream")
      .def("add",
           [](Regrid& self, nb::handle frames, const std::vector<std::vector<double>>& readings) {
             self.add(frames, [&](const Array& batch) {
               self.stream->add(batch, readings.at(0), readings.at(1));
             });
           })
      .def("finish", &Regrid::finish);

  using Integrate = BoundStream<IntegrateStream, IntegrateOptions>;
  add_class<Integrate>(module, "IntegrateStream")
      .def("add",
           [](Integrate& self, nb::handle frames, const nb::tuple& values) {
             const auto monitor = nb::cast<std::vector<double>>(values[0]);
             HeldArrays held;
             std::optional<Array> variance;
             if (!values[1].is_none()) variance = held.read(values[1], "`variance`");
             IntegrateResult curves;
             self.add(frames, [&](const Array& batch) {
               curves = self.stream->add(batch, monitor, variance);
             });
             self.call.arrays.clear();
             return fields_of(curves);
           })
      .def("finish", [](Integrate& self) { self.call.run([&] { self.stream->finish(); }); });
}

}  // namespace asterism::python
