#pragma once

#include <array>
#include <type_traits>
#include <vector>

#include "graphsolve/array.hpp"
#include "graphsolve/options.hpp"

// How a caller describes arrays and matrices. Nothing here owns memory. Pointers may be to host, device or
// managed memory.
namespace graphsolve {

inline constexpr std::int64_t unknown_size = -1;

/// Distances in values between neighbours along x, y and z. All zero means dense, with x varying fastest.
using Strides = std::array<std::int64_t, 3>;

/// Points to an array of the caller's. `T` is double or float, and may be const.
template <class T>
struct ArrayRef {
  /// It points to the first cell, past any ghost cells.
  T* data = nullptr;
  Strides strides{};
  /// The solver checks the number of values if it is known.
  std::int64_t size = unknown_size;

  ArrayRef() = default;
  ArrayRef(T* first, Strides distances = {}) : data(first), strides(distances) {}
  /// Takes a std::vector, an Array, or anything else with `data` and `size`.
  template <class Container,
            class = std::enable_if_t<std::is_convertible_v<decltype(std::declval<Container&>().data()), T*>>>
  ArrayRef(Container&& values)
      : data(values.data()),
        size(static_cast<std::int64_t>(values.size())) {}  // NOLINT(bugprone-forwarding-reference-overload)
  template <class U, class = std::enable_if_t<std::is_convertible_v<U*, T*>>>
  ArrayRef(const ArrayRef<U>& other) : data(other.data), strides(other.strides), size(other.size) {}
};

/// Describes the inside of an array that has `ghosts` more cells at both ends of every axis.
template <class T>
ArrayRef<T> inside_ghosts(T* start, const std::vector<std::int64_t>& cells, std::int64_t ghosts = 1) {
  Strides strides{};
  std::int64_t stride = 1;
  for (std::size_t axis = 0; axis < cells.size() && axis < strides.size(); ++axis) {
    strides[axis] = stride;
    start += ghosts * stride;
    stride *= cells[axis] + 2 * ghosts;
  }
  return {start, strides};
}

namespace detail {

template <class Values, class T>
inline constexpr bool is_array_of = std::is_convertible_v<Values, ArrayRef<T>>;

/// A null pointer converts to both kinds, and counts as doubles.
template <class Values>
inline constexpr bool holds_floats = is_array_of<Values, const float> && !is_array_of<Values, const double>;

/// An array of doubles or of floats. `Void` is void or const void.
template <class Void>
struct RealArray {
  Void* data = nullptr;
  bool is_float32 = false;
  Strides strides{};
  std::int64_t size = unknown_size;
};

template <class Void, class Values>
RealArray<Void> real_array(Values&& values) {
  using Real = std::conditional_t<holds_floats<Values>, float, double>;
  const ArrayRef<std::conditional_t<std::is_const_v<Void>, const Real, Real>> array(values);
  return {array.data, holds_floats<Values>, array.strides, array.size};
}

}  // namespace detail

/// An array of doubles or floats in a description of a matrix. It refuses temporaries, which would be gone
/// before they were read.
struct LastingArray : ArrayRef<const double> {
  /// These values stand in for `data` if that is null.
  const float* floats = nullptr;

  LastingArray() = default;
  template <class Values,
            class = std::enable_if_t<std::is_convertible_v<const Values&, ArrayRef<const double>>>>
  LastingArray(const Values& values) : ArrayRef(values) {}
  template <class Values, std::enable_if_t<detail::holds_floats<const Values&>, bool> = true>
  LastingArray(const Values& values) {
    const ArrayRef<const float> array(values);
    floats = array.data;
    strides = array.strides;
    size = array.size;
  }
  LastingArray(std::vector<double>&&) = delete;
  LastingArray(std::vector<float>&&) = delete;
  LastingArray(Array&&) = delete;
};

/// One number, or one for each cell.
struct Coefficient {
  double constant = 0;
  LastingArray values{};
  bool is_array = false;

  Coefficient(double value = 0) : constant(value) {}
  template <class Values, class = std::enable_if_t<detail::is_array_of<const Values&, const double> ||
                                                   detail::holds_floats<const Values&>>>
  Coefficient(const Values& array) : values(array), is_array(true) {}
  Coefficient(const LastingArray& array) : values(array), is_array(true) {}
  Coefficient(std::vector<double>&&) = delete;
  Coefficient(std::vector<float>&&) = delete;
  Coefficient(Array&&) = delete;
};

/// a·u + b·diffusion·du/dn = value, with n pointing outward. An array is shaped like the grid with one cell
/// across the wall.
struct Boundary {
  double a = 1;
  double b = 0;
  Coefficient value{};
  bool is_periodic = false;
  /// Arrays here take the place of `a` and `b`, for a wall whose kind varies along it.
  Coefficient varying_a{}, varying_b{};

  static Boundary dirichlet(Coefficient value = 0) { return {1, 0, value}; }
  static Boundary neumann(Coefficient value = 0) { return {0, 1, value}; }
  static Boundary robin(double a, double b, Coefficient value = 0) { return {a, b, value}; }
  static Boundary robin(const Coefficient& a, const Coefficient& b, Coefficient value = 0) {
    return {a.constant, b.constant, value, false, a, b};
  }
  /// Both ends of the axis must have this condition.
  static Boundary periodic() { return {1, 0, 0, true}; }
};

/// With `cylindrical`, the axes are r; r and z; or r, θ and z.
enum class Coordinates { cartesian, cylindrical };

/// The cells in which `where` is positive hold `value`.
struct FixedCells {
  Coefficient where{};
  Coefficient value{};
};

/// reaction·u − div(diffusion·grad u) on a box of cells. The solver adds the boundary values to b.
struct GridMatrix {
  /// The number of cells along each of one, two or three axes, x first.
  std::vector<std::int64_t> cells{};
  std::array<double, 3> lower{0, 0, 0};
  std::array<double, 3> upper{1, 1, 1};
  Coefficient diffusion = 1;
  /// If given, this has a coefficient for each axis, and replaces `diffusion`.
  std::vector<Coefficient> diffusion_by_axis{};
  Coefficient reaction{};
  /// The walls come in the order x_min, x_max, y_min, y_max, z_min, z_max.
  std::array<Boundary, 6> boundary{};

  /// A stretched axis lists the positions of its faces here, in place of `lower` and `upper`. They rise, and
  /// are one more than it has cells.
  std::array<std::vector<double>, 3> edges{};
  Coordinates coordinates = Coordinates::cartesian;
  /// If given, this replaces `diffusion`, and has for each axis the values on the faces normal to it. An array
  /// has one more value along its axis, walls included. Zero closes a face.
  std::vector<Coefficient> face_diffusion{};
  /// Cells in which this is positive take no part, and x is 0 there.
  Coefficient solid{};
  FixedCells fixed{};
};

/// The part of a grid that one of several ranks owns. It may be empty.
struct Box {
  /// Each has one number for each axis: the first cell, counting from 0, and how many there are.
  std::vector<std::int64_t> first{}, cells{};
};

/// Integers of 32 or 64 bits.
struct IndexArray {
  const void* data = nullptr;
  int bytes_each = 4;
  std::int64_t size = unknown_size;

  IndexArray() = default;
  template <class Integer>
  IndexArray(const Integer* first) : data(first), bytes_each(sizeof(Integer)) {
    static_assert(std::is_integral_v<Integer> && (sizeof(Integer) == 4 || sizeof(Integer) == 8));
  }
  /// Takes a std::vector, or anything else with `data` and `size`, but not a temporary.
  template <class Container, class = decltype(std::declval<const Container&>().size())>
  IndexArray(const Container& indices) : IndexArray(indices.data()) {
    size = static_cast<std::int64_t>(indices.size());
  }
  template <class Integer>
  IndexArray(std::vector<Integer>&&) = delete;
};

/// A sealed region is a connected set of rows that sum to zero, or an empty row. In each, b is projected and x
/// has zero mean. `automatic` asks for the sums to be zero to the rounding of FP64, and `constant` to four
/// digits.
enum class NullSpace { automatic, constant, none };

/// A square matrix in compressed sparse rows. Columns may be unsorted, and duplicates are summed.
/// On a GPU, doubles in device memory are used in place, and so are zero-based 32-bit indices: they must
/// outlive the solver. Everything else is copied.
struct CsrArrays {
  std::int64_t rows = 0;
  /// There is one offset more than there are rows.
  IndexArray offsets{};
  IndexArray columns{};
  LastingArray values{};
  /// Offsets and columns count from this: 0, or 1 as in Fortran.
  int index_base = 0;
  NullSpace null_space = NullSpace::automatic;
};

/// A matrix that only the caller can apply. `Method::automatic` takes it to be symmetric and definite.
struct CustomOperator {
  std::int64_t rows = 0;
  /// It must compute y = Ax.
  VectorFunction apply{};
  /// The diagonal is optional, but Jacobi and Chebyshev need it. The solver copies it.
  LastingArray diagonal{};
  bool has_constant_null_space = false;
};

}  // namespace graphsolve
