#include "solver/engine/operands.hpp"

#include <utility>

namespace graphsolve {

Operands::Operand::Operand(const LinearOperator& a, const char* name, const InputArray& array)
    : CallersArray(name, array, a.layout().own_box().counts, a.dimensions()),
      residence(a.executor().interop().residence_of(array.data)),
      needs_the_host(a.executor().is_gpu() && bytes() != 0 && residence == Residence::pageable),
      needs_a_copy(!is_dense() || array.is_float32 || needs_the_host || residence == Residence::pinned) {}

Operands::Operands(const LinearOperator& a, const InputArray& b, const OutputArray& x, const Call& call,
                   Role role)
    : executor_(a.executor()),
      stored_(a.layout().lattice),
      box_(a.layout().own_box()),
      extent_(box_.counts),
      b_(a, role == Role::solve ? "b" : "r", b),
      x_(a, role == Role::solve ? "x" : "z", {x.data, x.is_float32, x.strides, x.size}),
      call_(call),
      added_to_b_(role == Role::solve ? a.added_to_b() : nullptr) {
  const bool must_clear_gaps = role == Role::precondition && a.layout().has_gaps;
  if (added_to_b_ != nullptr || must_clear_gaps || b_.overlaps(x_)) b_.needs_a_copy = true;
  if (a.layout().share == nullptr) return;
  // Operators read the neighbours of x, and preconditioners those of r, so these need ghosts.
  x_is_spare_ = !std::exchange(x_.needs_a_copy, true);
  if (role == Role::precondition) b_.needs_a_copy = true;
}

SolveVectors Operands::vectors(OperandCopies& copies) const {
  const RealView<const void> b = b_.needs_the_host ? pinned(copies.pinned_b) : b_.view();
  const RealView<void> x = x_.needs_the_host ? pinned(copies.pinned_x) : writable_x();
  SolveVectors vectors{{static_cast<const double*>(b.data), box_, stored_.extent()},
                       {static_cast<double*>(x.data), extent_.cells()},
                       extent_};
  if (x_is_spare_) vectors.spare.emplace(vectors.x.data, box_, stored_.extent());
  vectors.rounds_x = x_.view().is_float32;
  if (b_.needs_a_copy) {
    vectors.load_b = {b, inside(copies.b),
                      added_to_b_ != nullptr ? added_to_b_ + stored_.cell_at(box_.first).index : nullptr};
    vectors.b = copies.b.view();
  }
  if (x_.needs_a_copy) {
    vectors.load_x = {{x.data, x.strides, x.is_float32}, inside(copies.x)};
    vectors.store_x = {inside(copies.x), x};
    vectors.x = copies.x.view();
  }
  vectors.clears_x = call_.start_from_zero;
  if (vectors.clears_x) vectors.load_x = {{}, StridedView<double>::dense(vectors.x.data, vectors.x.size)};
  return vectors;
}

void Operands::send(const OperandCopies& copies) const {
  for (const Operand* operand : {&b_, &x_}) {
    if (call_.prefetch && operand->residence == Residence::managed)
      executor_.interop().prefetch(operand->view().data, operand->bytes(), Residence::device, call_.stream);
  }
  const auto on_host = [&](const Buffer<double>& copy) {
    return StridedView<double>::dense(copy.data(), extent_);
  };
  if (b_.needs_the_host) copy_on_host({b_.view(), on_host(copies.pinned_b)});
  if (x_.needs_the_host && !call_.start_from_zero) copy_on_host({x_.view(), on_host(copies.pinned_x)});
}

void Operands::bring_back(const OperandCopies& copies) const {
  if (call_.prefetch_back && x_.residence == Residence::managed)
    executor_.interop().prefetch(x_.view().data, x_.bytes(), Residence::pageable, call_.stream);
  if (x_.needs_the_host)
    copy_on_host({StridedView<const double>::dense(copies.pinned_x.data(), extent_), writable_x()});
}

StridedView<double> Operands::pinned(Buffer<double>& copy) const {
  copy.ensure_size(executor_, extent_.cells(), MemoryKind::pinned);
  return StridedView<double>::dense(copy.data(), extent_);
}

StridedView<double> Operands::inside(Buffer<double>& copy) const {
  copy.ensure_size(executor_, stored_.extent().cells());
  return stored_.box_from(copy.data(), box_.first);
}

RealView<void> Operands::writable_x() const {
  const RealView<const void>& x = x_.view();
  return {const_cast<void*>(x.data), x.strides, x.is_float32};  // It came in as writable.
}

void Operands::copy_on_host(const CopyCells& copy) const {
  if (copy.from.is_dense(extent_) && copy.to.is_dense(extent_) && copy.from.is_float32 == copy.to.is_float32) {
    std::copy_n(static_cast<const double*>(copy.from.data), extent_.cells(),
                static_cast<double*>(copy.to.data));
  } else {
    run_on_host<CopyCells>(&copy, extent_, {});
  }
}

}  // namespace graphsolve
