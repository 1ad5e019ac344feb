#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <omp.h>

#include "arrays.hpp"
#include "graphsolve/study.hpp"
#include "interrupts.hpp"
#include "ranks.hpp"
#include "solver.hpp"

namespace graphsolve::python {
namespace {

/// A message may quote a file's bytes, which need not be UTF-8.
nb::object text_from(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* type, const Error& error) {
    PyErr_SetObject(nb::module_::import_("pygraphsolve._errors").attr(type).ptr(),
                    text_from(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const OutOfMemory& error) {
    raise("OutOfMemory", error);
  } catch (const MachineError& error) {
    raise("MachineError", error);
  }
}

nb::tuple run(Study& study, nb::handle communicator) {
  Interrupts interrupts;
  StudyOptions options;
  options.stop_request = interrupts.stop_request();
  options.show_progress = [&](const std::string& /*line*/) { interrupts.look(); };
  const bool is_shared = !communicator.is_none();
  const graphsolve_ranks ranks = is_shared ? ranks_of(communicator) : graphsolve_ranks();
  StudyResult result;
  {
    interrupts.begin();
    const nb::gil_scoped_release released;
    result = is_shared ? study.run(ranks, options) : study.run(options);
  }
  if (const std::exception_ptr raised = interrupts.end()) std::rethrow_exception(raised);
  return nb::make_tuple(text_from(result.report), result.missed_expectations);
}

void define_study(nb::module_& module) {
  nb::class_<Study>(module, "Study")
      .def_static("load", [](const nb::bytes& path) { return Study::load({path.c_str(), path.size()}); })
      .def_static("parse", &Study::parse)
      .def_static("schema", &Study::schema)
      .def("set", &Study::set)
      .def("run", run, nb::arg("comm").none());
}

}  // namespace
}  // namespace graphsolve::python

NB_MODULE(_core, module) {  // NOLINT: the macro is nanobind's.
  using namespace graphsolve::python;
  // The caches of JAX may hold solvers until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_hard); });
  module.def("version", graphsolve::version);
  module.def("devices", graphsolve::list_devices, nb::call_guard<nb::gil_scoped_release>());
  define_copies(module);
  define_solver(module);
  define_study(module);
}
