#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/scaling.hpp"
#include "solver/preconditioners/transform/lines.hpp"

// How values pass from one stage of a transform to the next. The first stage reads r and the last writes x, so
// that neither needs a pass of its own. In FP32 they also scale and convert.
namespace graphsolve {

template <class T>
struct Inlet {
  const T* work = nullptr;
  /// In FP32, the first stage has these instead.
  const double* r = nullptr;
  const double* size = nullptr;
  double scale = 1;

  GS_HD void begin() {
    if (!std::is_same_v<T, double> && r != nullptr) scale = 1 / power_of_two_near(*size);
  }
  GS_HD T operator[](Index at) const {
    return std::is_same_v<T, double> || r == nullptr ? work[at] : static_cast<T>(scale * r[at]);
  }
};

template <class T>
struct Outlet {
  T* work = nullptr;
  /// The last stage has these instead. With `former`, it saves x there and adds to it.
  double* x = nullptr;
  double* former = nullptr;
  const double* size = nullptr;
  double gain = 1;

  GS_HD void begin() {
    if (!std::is_same_v<T, double> && x != nullptr) gain *= power_of_two_near(*size);
  }
  /// What `store` needs to have been read.
  GS_HD double before(Index at) const { return former != nullptr ? x[at] : 0; }
  GS_HD void store(Index at, T value, double old) const {
    if (x == nullptr) {
      work[at] = value;
      return;
    }
    if (former != nullptr) former[at] = old;
    x[at] = old + (std::is_same_v<T, double> ? value : gain * value);
  }
};

template <class T>
struct Ports {
  Inlet<T> in;
  Outlet<T> out;

  GS_HD void begin() {
    in.begin();
    out.begin();
  }
};

template <class T>
struct MoveValues : Ports<T> {
  static constexpr const char* name = "move values";
  static constexpr int batch = 4;

  struct Values {
    T value;
    double old;
  };

  GS_HD Values read(const Cell& cell) const { return {this->in[cell.index], this->out.before(cell.index)}; }
  GS_HD void operator()(const Cell& cell, const Values& values) const {
    this->out.store(cell.index, values.value, values.old);
  }
};

}  // namespace graphsolve
