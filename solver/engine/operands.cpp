#include "solver/engine/operands.hpp"

namespace graphsolve {

Operands::Operand::Operand(Executor& executor, const char* name, ArrayRef<const double> array,
                           const Extent& extent)
    : CallersArray(name, array, extent),
      residence(executor.interop().residence_of(array.data)),
      needs_the_host(executor.is_gpu() && residence == Residence::pageable),
      needs_a_copy(!is_dense() || needs_the_host || residence == Residence::pinned) {}

Operands::Operands(Executor& executor, const Extent& extent, ArrayRef<const double> b, ArrayRef<double> x,
                   const Call& call, const double* added_to_b)
    : executor_(executor),
      extent_(extent),
      b_(executor, "b", b, extent),
      x_(executor, "x", x, extent),
      call_(call),
      added_to_b_(added_to_b) {
  if (added_to_b != nullptr || b_.overlaps(x_)) b_.needs_a_copy = true;
}

SolveVectors Operands::vectors(OperandCopies& copies) const {
  const Count size = extent_.cells();
  const StridedView<const double> b =
      b_.needs_the_host ? dense(copies.pinned_b, MemoryKind::pinned) : b_.view();
  const StridedView<double> x = x_.needs_the_host ? dense(copies.pinned_x, MemoryKind::pinned) : writable_x();
  SolveVectors vectors{{b.data, size}, {x.data, size}, extent_};
  if (b_.needs_a_copy) {
    vectors.load_b = {b, dense(copies.b, MemoryKind::device), added_to_b_};
    vectors.b = copies.b.view();
  }
  if (x_.needs_a_copy) {
    vectors.load_x = {x, dense(copies.x, MemoryKind::device)};
    vectors.store_x = {dense(copies.x, MemoryKind::device), x};
    vectors.x = copies.x.view();
  }
  if (call_.start_from_zero) vectors.load_x = {{}, StridedView<double>::dense(vectors.x.data, extent_)};
  return vectors;
}

void Operands::send(const OperandCopies& copies) const {
  for (const Operand* operand : {&b_, &x_}) {
    if (call_.prefetch && operand->residence == Residence::managed)
      executor_.interop().prefetch(operand->view().data, operand->bytes(), Residence::device, call_.stream);
  }
  const auto pinned = [&](const Buffer<double>& copy) {
    return StridedView<double>::dense(copy.data(), extent_);
  };
  if (b_.needs_the_host) copy_on_host({b_.view(), pinned(copies.pinned_b)}, b_.is_dense());
  if (x_.needs_the_host && !call_.start_from_zero)
    copy_on_host({x_.view(), pinned(copies.pinned_x)}, x_.is_dense());
}

void Operands::bring_back(const OperandCopies& copies) const {
  if (call_.prefetch_back && x_.residence == Residence::managed)
    executor_.interop().prefetch(x_.view().data, x_.bytes(), Residence::pageable, call_.stream);
  if (x_.needs_the_host)
    copy_on_host({StridedView<const double>::dense(copies.pinned_x.data(), extent_), writable_x()},
                 x_.is_dense());
}

StridedView<double> Operands::dense(Buffer<double>& copy, MemoryKind kind) const {
  copy.ensure_size(executor_, extent_.cells(), kind);
  return StridedView<double>::dense(copy.data(), extent_);
}

StridedView<double> Operands::writable_x() const {
  return {const_cast<double*>(x_.view().data), x_.view().strides};  // It came in as writable.
}

void Operands::copy_on_host(const CopyCells& copy, bool is_dense) const {
  if (is_dense) {
    std::copy_n(copy.from.data, extent_.cells(), copy.to.data);
  } else {
    run_on_host<CopyCells>(&copy, extent_, {});
  }
}

}  // namespace graphsolve
