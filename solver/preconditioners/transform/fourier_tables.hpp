#pragma once

#include <vector>

#include "solver/preconditioners/transform/axis_operator.hpp"
#include "solver/preconditioners/transform/fourier_kernel.hpp"

namespace graphsolve {

/// The length of our FFT for so many cells: the same if it has no prime factor above 7, else about twice that.
Index fft_length(Index cells);

/// All that FourierTiles reads, on the host. The transform is orthonormal.
struct FourierTables {
  /// A library's FFT takes any length, and sorts its result.
  FourierTables(const Harmonics& axis, Index cell_count, bool for_library);

  /// Its `twiddles` are null.
  Fft<double> fft;
  std::vector<Complex<double>> twiddles, filter;
  std::vector<CellEntry<double>> cells;
  std::vector<ModePair<double>> pairs;
  std::vector<double> eigenvalues;

 private:
  void plan_stages();
  void plan_filter(Index cell_count);
  /// The row in which our FFT leaves a frequency.
  Index reversed(Index frequency) const;
};

}  // namespace graphsolve
