#include "descriptions.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace graphsolve::python {
namespace {

class Reader {
 public:
  Reader(const nb::dict& given, bool solver_is_on_gpu, std::vector<Tensor>& kept)
      : given_(given), solver_is_on_gpu_(solver_is_on_gpu), kept_(kept) {}

  bool has(const std::string& key) const { return given_.contains(key.c_str()); }
  template <class T>
  T get(const std::string& key) const {
    return nb::cast<T>(given_[key.c_str()]);
  }

  GridMatrix grid() const {
    GridMatrix a{get<std::vector<std::int64_t>>("cells"), get<std::array<double, 3>>("lower"),
                 get<std::array<double, 3>>("upper")};
    std::ranges::move(get<std::vector<std::vector<double>>>("edges"), a.edges.begin());
    a.coordinates = get<bool>("is_cylindrical") ? Coordinates::cylindrical : Coordinates::cartesian;
    if (has("diffusion")) a.diffusion = coefficient("diffusion");
    for (std::size_t axis = 0; axis < a.cells.size(); ++axis) {
      const std::string name(1, static_cast<char>('x' + axis));
      if (has("diffusion." + name)) a.diffusion_by_axis.push_back(coefficient("diffusion." + name));
      if (has("face_diffusion." + name)) a.face_diffusion.push_back(coefficient("face_diffusion." + name));
      a.boundary.at(2 * axis) = wall(name + "_min");
      a.boundary.at(2 * axis + 1) = wall(name + "_max");
    }
    a.reaction = coefficient("reaction");
    a.solid = coefficient("solid");
    a.fixed = {coefficient("fixed.where"), coefficient("fixed.value")};
    return a;
  }

  CsrArrays csr() const {
    return {get<std::int64_t>("rows"),
            indices("offsets"),
            indices("columns"),
            reals("values"),
            0,
            static_cast<NullSpace>(get<int>("null_space"))};
  }

  CustomOperator custom() const {
    const auto rows = get<std::int64_t>("rows");
    return {rows, calling(get<nb::object>("apply"), rows, solver_is_on_gpu_)};
  }

 private:
  const Tensor& keep(const std::string& key) const {
    require_reachable(kept_.emplace_back(get<Tensor>(key)), key, solver_is_on_gpu_);
    return kept_.back();
  }

  LastingArray reals(const std::string& key) const {
    return with_reals(keep(key), [](const auto& values) { return LastingArray(values); });
  }

  IndexArray indices(const std::string& key) const {
    const Tensor& array = keep(key);
    IndexArray result;
    result.data = array.data();
    result.bytes_each = static_cast<int>(array.itemsize());
    result.size = static_cast<std::int64_t>(array.size());
    return result;
  }

  Coefficient coefficient(const std::string& key) const {
    if (nb::isinstance<nb::float_>(given_[key.c_str()])) return get<double>(key);
    return reals(key);
  }

  Boundary wall(const std::string& side) const {
    if (!has(side + ".value")) return Boundary::periodic();
    return Boundary::robin(coefficient(side + ".a"), coefficient(side + ".b"), coefficient(side + ".value"));
  }

  const nb::dict& given_;
  bool solver_is_on_gpu_;
  std::vector<Tensor>& kept_;
};

}  // namespace

Description::Description(const nb::dict& given, bool solver_is_on_gpu) {
  const Reader reader(given, solver_is_on_gpu, arrays);
  if (reader.has("cells")) {
    matrix = reader.grid();
    box = {reader.get<std::vector<std::int64_t>>("own_first"),
           reader.get<std::vector<std::int64_t>>("own_cells")};
  } else if (reader.has("offsets")) {
    matrix = reader.csr();
  } else {
    matrix = reader.custom();
  }
}

VectorFunction calling(nb::object function, std::size_t size, bool is_on_gpu) {
  // The library copies and drops functions while the GIL is released.
  const std::shared_ptr<nb::object> shared(new nb::object(std::move(function)), [](const nb::object* last) {
    const nb::gil_scoped_acquire acquired;
    delete last;
  });
  const int device = is_on_gpu ? nb::device::cuda::value : nb::device::cpu::value;
  return [shared, size, device](const double* in, const double* out, StreamHandle stream) {
    if (device != nb::device::cpu::value) wait_for(stream);
    const nb::gil_scoped_acquire acquired;
    const auto view = [&](const double* vector) -> nb::object {
      if (vector == nullptr) return nb::none();
      const nb::ndarray<const double> array(vector, {size}, nb::handle(), {}, nb::dtype<double>(), device);
      return nb::cast(array, nb::rv_policy::reference);
    };
    (*shared)(view(in), view(out));
  };
}

}  // namespace graphsolve::python
