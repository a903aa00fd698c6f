// asterism.lib._core. Its interface is described in asterism/lib/_core.pyi.

#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "projector.hpp"
#include "results.hpp"
#include "streams.hpp"

namespace asterism::python {
namespace {

using namespace nb::literals;

template <class Options, class Result>
void add_operation(nb::module_& module, const char* name,
                   Result (*operation)(Runtime&, const Options&, const RunOptions&)) {
  module.def(name, [operation](Runtime& runtime, nb::dict values, nb::object listener) {
    Call call(std::move(listener));
    Members members(std::move(values), call);
    Options options;
    members.fill(options);
    const RunOptions run = members.run_options();
    return fields_from(call, [&] { return operation(runtime, options, run); });
  });
  Options defaults;
  module.attr("tables")[name] = describe(options_of(defaults));
}

void translate_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const bool is_input = dynamic_cast<const InputError*>(&error) != nullptr;
    const nb::object type =
        nb::module_::import_("asterism._errors").attr(is_input ? "InputError" : "RunError");
    PyErr_SetObject(type.ptr(), text_of(error.what()).ptr());
  }
}

}  // namespace

NB_MODULE(_core, module) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_errors);
  module.attr("version") = version();
  module.attr("kev_angstroms") = kev_angstroms;
  module.def("rename_options", rename_options);

  RunOptions run;
  EwaldOptions ewald;
  module.attr("tables") = record("run"_a = describe(options_of(run)),
                                 "ewald"_a = describe(options_of(ewald), "ewald."));
  add_operation(module, "reconstruct_fourier", reconstruct_fourier);
  add_operation(module, "backproject", backproject_scan);
  add_operation(module, "sart", reconstruct_sart);
  add_operation(module, "solve", solve_scan);
  add_operation(module, "forward", project_volume);
  add_operation(module, "integrate", integrate_frames);
  add_operation(module, "regrid", regrid_frames);
  add_operation(module, "fsc", compare_maps);
  add_operation(module, "postprocess", postprocess_map);
  add_operation(module, "mask", make_mask);
  add_operation(module, "project", project_map);
  nb::class_<Runtime>(module, "Runtime", nb::is_weak_referenceable())
      .def("__init__",
           [](Runtime* self, nb::handle values) { new (self) Runtime(runtime_options(values)); });
  add_streams(module);
  add_projector(module);
}

}  // namespace asterism::python
