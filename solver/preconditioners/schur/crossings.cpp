#include "solver/preconditioners/schur/crossings.hpp"

#include <algorithm>
#include <numeric>

#include "solver/linalg/disjoint_sets.hpp"

namespace graphsolve {
namespace {

/// A flow can make links within one field skew. Plain links hold a field together, and none leaves it.
void drop_links_within_fields(const Links& links, std::vector<Crossing>& skew) {
  std::vector<Index> lower(links.a.rows);
  std::iota(lower.begin(), lower.end(), 0);
  const DisjointSets fields{lower.data()};
  for (Index i = 0; i < links.a.rows; ++i) {
    const auto is_earlier = [&](Index j) { return j < i; };
    links.for_each(i, is_earlier, [&](Index j, const TwoWayLink& link) {
      if (link.is_plain()) fields.unite(i, j);
    });
  }
  // Some orders of rows leave long chains. Taken from the lowest up, each row is at most two steps from its
  // root.
  for (Index i = 0; i < links.a.rows; ++i) lower[i] = fields.root_of(i);
  std::erase_if(skew, [&](const Crossing& link) { return lower[link.row] == lower[link.other]; });
}

}  // namespace

std::vector<Crossing> crossings_of(const Links& links) {
  const std::vector<double>& diagonal = links.diagonal;
  std::vector<SkewDifference> differences(links.a.rows);
  std::vector<Crossing> crossings;
  std::vector<Crossing> skew;
  for (Index i = 0; i < links.a.rows; ++i) {
    const auto is_wanted = [&](Index j) { return j < i && (diagonal[i] != 0 || diagonal[j] != 0); };
    links.for_each(i, is_wanted, [&](Index j, const TwoWayLink& link) {
      differences[i].add(link);
      differences[j].add({link.mirror, link.own, link.ratio});
      const bool has_other_sign = (diagonal[i] < 0) != (diagonal[j] < 0) && link.ratio < 0;
      const Crossing crossing{std::fabs(link.ratio), i, j,
                              !has_other_sign && link.ratio < 0 && link.ratio > -1e6};
      if (crossing.strength > 1 || has_other_sign) {
        crossings.push_back(crossing);
      } else if (link.is_skew()) {
        skew.push_back(crossing);
      }
    });
  }
  std::erase_if(skew, [&](const Crossing& link) {
    return !differences[link.row].is_found() && !differences[link.other].is_found();
  });
  if (!skew.empty()) drop_links_within_fields(links, skew);
  for (std::vector<Crossing>* kind : {&crossings, &skew})
    std::ranges::stable_sort(*kind, std::greater(), &Crossing::strength);
  crossings.insert(crossings.end(), skew.begin(), skew.end());
  return crossings;
}

}  // namespace graphsolve
