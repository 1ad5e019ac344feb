#include "graphs/cpu/run_nested.hpp"

#include "graphs/core/ceil_div.hpp"
#include "graphs/cpu/pieces.hpp"

namespace graphsolve::detail {

void HostSpawn::run_items(Index items, const std::function<void(Index)>& run_item) const {
  for_each_piece(ceil_div(items, host_piece_cells), launch_, [&](Count piece) {
    const Count begin = piece * host_piece_cells;
    const Count count = std::min(items - begin, host_piece_cells);
    const Count step = launch_.scrambled ? scrambling_step(count) : 1;
    for (Count n = 1; n <= count; ++n) run_item(static_cast<Index>(begin + (n * step - 1) % count));
  });
  for (const auto& child : children_) {
    ++log_->children;
    child(HostSpawn(launch_, log_));
  }
  for (const auto& tail : tails_) tail(HostSpawn(launch_, log_));
}

}  // namespace graphsolve::detail
