#include <Eigen/Core>

#include "solver/preconditioners/transform/host_kernels.hpp"
#include "solver/preconditioners/transform/host_pieces.hpp"

namespace graphsolve {
namespace {

template <class T>
void multiply(const LineProduct<T>& product, const HostLaunch& launch) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using From = Eigen::Map<const Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;
  using To = Eigen::Map<Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;
  constexpr Index lines_a_piece = 192;
  const Lines& lines = product.lines;
  const Index size = product.size;
  const From matrix(product.matrix, size, size, size);
  share_items(lines.count, lines_a_piece, launch, [&](Index begin, Index end) {
    for (Index line = begin, count = 0; line < end; line += count) {
      const Index start = lines.start(line) + product.first * lines.stride;
      if (lines.stride == 1) {
        count = end - line;
        To(product.to + start, size, count, lines.length).noalias() =
            matrix * From(product.from + start, size, count, lines.length);
      } else {
        count = std::min(end - line, lines.stride - line % lines.stride);
        To(product.to + start, count, size, lines.stride).noalias() =
            From(product.from + start, count, size, lines.stride) * matrix.transpose();
      }
    }
  });
}

}  // namespace

GS_HOST_ENTRY(LineProduct<double>) { multiply(*static_cast<const LineProduct<double>*>(arguments), launch); }

GS_HOST_ENTRY(LineProduct<float>) { multiply(*static_cast<const LineProduct<float>*>(arguments), launch); }

}  // namespace graphsolve
