#include "solver/krylov/extrapolation.hpp"

#include "solver/linalg/callers_array.hpp"

namespace graphsolve {

void Extrapolation::plan(const Layout& layout, int order) {
  const std::size_t capacity = order > 0 ? order + 1 : 0;
  const bool has_same_order = differences_.size() == capacity;
  const bool may_move = layout.share != nullptr && capacity != 0;
  if (!may_move && has_same_order && (capacity == 0 || differences_.front().size() == layout.size)) return;
  // An update may give a rank other ghosts. Its history then moves, and lasts as that of one process does.
  const Placed wanted{layout.lattice, layout.own_box()};
  const bool is_of_use = has_same_order && placed_.own.counts == wanted.own.counts;
  const bool stays = may_move && !layout.network()->communicator().any(!is_of_use);
  if (stays && placed_.lattice == wanted.lattice && placed_.own.first == wanted.own.first) return;
  // These are built aside, so that a failure leaves no history that is half there.
  std::vector<Buffer<double>> differences = std::exchange(differences_, {});
  differences.resize(capacity);
  products_.resize(order > 0 ? order - 1 : 0);
  for (Buffer<double>& vector : differences) {
    const Buffer<double> old = stays ? std::exchange(vector, {}) : Buffer<double>();
    layout.fit(executor_, vector);
    if (!stays) continue;
    const CopyCells copy{placed_.own_part(old), wanted.own_part(vector)};
    run_now(executor_, [&](Recorder& rec) { record_copy(rec, wanted.own.counts, copy); });
  }
  for (Buffer<double>& vector : products_) layout.fit(executor_, vector);
  state_.ensure_size(executor_, order > 0 ? 1 : 0);
  if (!stays) clear(differences);
  differences_ = std::move(differences);
  placed_ = wanted;
}

void Extrapolation::clear(const std::vector<Buffer<double>>& differences) {
  if (differences.empty()) return;
  executor_.zero(state_.data(), state_.bytes());
  for (const Buffer<double>& vector : differences) executor_.zero(vector.data(), vector.bytes());
}

Differences Extrapolation::differences() const {
  Differences all{{}, static_cast<Index>(differences_.size())};
  std::ranges::transform(differences_, all.vectors.begin(), &Buffer<double>::data);
  return all;
}

void Extrapolation::record_guess(Recorder& rec, const LinearOperator& a, const BoxView<const double>& b,
                                 const double* b_mean, View<double> x, const Verdict* verdict,
                                 SolveState* solve, const Spare& spare) const {
  if (differences_.empty()) return;
  // The matrix may have changed, so the products of earlier solves would not do.
  Differences products{{}, static_cast<Index>(differences_.size())};
  for (std::size_t n = 0; n < differences_.size(); ++n) {
    const View<double> product = n < 2 ? spare.at(n) : products_.at(n - 2).view();
    a.record_apply(rec, differences_[n].view(), product);
    products.vectors.at(n) = product.data;
  }
  a.record_apply(rec, x, spare[2]);
  ExtrapolationState* state = state_.data();
  const Layout& layout = a.layout();
  layout.reduce(rec, FitGuess{layout.runtime_weights(), b, b_mean, layout.region_view(), products,
                              spare[2].data, verdict, state, solve});
  rec.only_if(&state->is_better, [&] { layout.run(rec, TakeGuess{differences(), state, x}); });
}

void Extrapolation::record_remember(Recorder& rec, const Layout& layout, View<const double> x,
                                    const SolveState* solve) const {
  if (differences_.empty()) return;
  ExtrapolationState* state = state_.data();
  rec.run(CountSolution{solve, differences().capacity, state});
  rec.only_if(&state->is_kept, [&] { layout.run(rec, RememberSolution{differences(), state, x}); });
}

}  // namespace graphsolve
