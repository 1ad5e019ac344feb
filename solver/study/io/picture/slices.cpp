#include "solver/study/io/picture/slices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

double length_of(const Grid& grid, int axis) {
  return axis < grid.dimensions ? grid.upper.at(axis) - grid.lower.at(axis) : 0;
}

/// The pixels that a stretch of cells covers along one axis.
struct Span {
  double from, to;

  int first() const { return static_cast<int>(from); }
  int end() const { return static_cast<int>(std::ceil(to)); }
  double share_of(int pixel) const { return std::min<double>(to, pixel + 1) - std::max<double>(from, pixel); }
};

/// One plane's values, averaged into pixels. Rows count upwards.
class Raster {
 public:
  Raster(const Geometry& geometry, const Slice& slice)
      : geometry_(geometry),
        root_(geometry.grid),
        axes_{slice.right, slice.up},
        normal_(slice.normal),
        size_{slice.picture.width(), root_.dimensions == 1 ? 1 : slice.picture.height()},
        means_(static_cast<std::size_t>(size_[0]) * size_[1]),
        solid_shares_(means_.size()),
        outlined_(means_.size()) {}

  /// With null `values`, the patch's level stands for them. `solid` is empty, or covers the patch.
  void add(const Patch& patch, const double* values, const std::vector<bool>& solid, bool with_outline,
           Slices& range) {
    const Extent& cells = patch.grid.cells;
    const Count layer = middle_layer(patch) - patch.first.at(normal_);
    if (layer < 0 || layer >= cells[normal_]) return;
    const std::array<Count, 3> strides{1, cells[0], cells[0] * cells[1]};
    for (Count j = 0; j < cells[axes_[1]]; ++j) {
      const Span rows = span(1, patch, j, j + 1);
      const Count row_start = layer * strides.at(normal_) + j * strides.at(axes_[1]);
      for (Count i = 0; i < cells[axes_[0]]; ++i) {
        const Count cell = row_start + i * strides.at(axes_[0]);
        const bool is_solid = !solid.empty() && solid[cell];
        const double value = values != nullptr ? values[cell] : patch.level;
        spread(is_solid ? 1 : value, span(0, patch, i, i + 1), rows, is_solid ? solid_shares_ : means_);
        if (is_solid || !std::isfinite(value)) continue;
        range.lowest = std::min(range.lowest, value);
        range.highest = std::max(range.highest, value);
      }
    }
    if (with_outline) outline(span(0, patch, 0, cells[axes_[0]]), span(1, patch, 0, cells[axes_[1]]));
  }

  void paint(double lowest, double highest, Canvas& picture) const {
    const bool is_curve = root_.dimensions == 1;
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = 0; x < picture.width(); ++x) {
        const std::optional<std::size_t> pixel = shown_at(x, is_curve ? 0 : y);
        if (!pixel) continue;
        const double mean = means_[*pixel] / (1 - solid_shares_[*pixel]);
        // The values are halved, because the difference could overflow.
        const double fraction = highest > lowest ? (mean / 2 - lowest / 2) / (highest / 2 - lowest / 2) : 0.5;
        const bool is_above_curve = is_curve && y > std::lerp(curve_foot, picture.height(), fraction);
        Colour& colour = picture.at(x, picture.height() - 1 - y);
        if (solid_shares_[*pixel] > 0.5) {
          colour = Colour::solid;
        } else if (std::isfinite(mean) && !is_above_curve) {
          colour = colour_of(fraction, outlined_[*pixel]);
        }
      }
    }
  }

 private:
  static constexpr double curve_foot = 8;

  std::size_t pixel_at(int x, int y) const { return static_cast<std::size_t>(y) * size_[0] + x; }

  /// The plane of radius and angle is bent into a disc.
  std::optional<std::size_t> shown_at(int x, int y) const {
    if (!geometry_.is_angle(1) || normal_ != 2) return pixel_at(x, y);
    constexpr double turn = 2 * std::numbers::pi;
    const double right = (2 * x + 1.0) / size_[0] - 1;
    const double up = (2 * y + 1.0) / size_[1] - 1;
    const double angle = std::atan2(up, right) - root_.lower[1];
    const double column = (std::hypot(right, up) * root_.upper[0] - root_.lower[0]) / length_of(root_, 0);
    const double row = (angle - turn * std::floor(angle / turn)) / length_of(root_, 1);
    if (column < 0 || column >= 1 || row >= 1) return std::nullopt;
    return pixel_at(static_cast<int>(column * size_[0]), static_cast<int>(row * size_[1]));
  }

  /// The layer counts among all the cells that the patch's level would have.
  Count middle_layer(const Patch& patch) const {
    const double* edges = geometry_.edges.at(normal_);
    if (edges == nullptr) return cells_along(normal_, patch) / 2;
    return std::upper_bound(edges, edges + root_.cells[normal_], middle_of(root_, normal_)) - edges - 1;
  }

  Count cells_along(int axis, const Patch& patch) const {
    return axis < root_.dimensions ? root_.cells[axis] << patch.level : 1;
  }

  Span span(int side, const Patch& patch, Count from, Count to) const {
    const int axis = axes_.at(side);
    const auto place = [&](Count cell) {
      if (const double* edges = geometry_.edges.at(axis))
        return (edges[cell] - root_.lower.at(axis)) / length_of(root_, axis) * size_.at(side);
      return static_cast<double>((patch.first.at(axis) + cell) * size_.at(side)) /
             static_cast<double>(cells_along(axis, patch));
    };
    return {place(from), place(to)};
  }

  void spread(double value, const Span& columns, const Span& rows, std::vector<double>& into) const {
    for (int y = rows.first(); y < rows.end(); ++y) {
      for (int x = columns.first(); x < columns.end(); ++x)
        into[pixel_at(x, y)] += value * columns.share_of(x) * rows.share_of(y);
    }
  }

  /// Marks the left and lower edges; the others belong to the neighbours.
  void outline(const Span& columns, const Span& rows) {
    for (int y = rows.first(); y < rows.end(); ++y) outlined_[pixel_at(columns.first(), y)] = true;
    if (root_.dimensions == 1) return;
    for (int x = columns.first(); x < columns.end(); ++x) outlined_[pixel_at(x, rows.first())] = true;
  }

  const Geometry& geometry_;
  const Grid& root_;
  std::array<int, 2> axes_;
  int normal_;
  std::array<int, 2> size_;
  /// Each value counts by the share of the pixel that its cell covers.
  std::vector<double> means_, solid_shares_;
  std::vector<bool> outlined_;
};

/// The slices are in true proportion, unless a side would be too thin to see.
std::vector<Slice> empty_slices(const Geometry& geometry, int pixels) {
  const Grid& root = geometry.grid;
  if (root.dimensions == 1) return {{0, 1, 2, Canvas(pixels, pixels / 2)}};
  constexpr double thinnest = 1.0 / 8;
  const auto length = [&](int axis) {
    return length_of(root, axis) * (geometry.is_angle(axis) ? middle_of(root, 0) : 1);
  };
  const double longest = std::max({length(0), length(1), length(2)});
  const auto slice = [&](int right, int up, int normal) {
    const auto side = [&](int axis) {
      return static_cast<int>(std::lround(pixels * std::max(thinnest, length(axis) / longest)));
    };
    return Slice{right, up, normal, Canvas(side(right), side(up))};
  };
  if (root.dimensions == 2) return {slice(0, 1, 2)};
  const Slice across = geometry.is_angle(1) ? Slice{0, 1, 2, Canvas(pixels, pixels)} : slice(0, 1, 2);
  return {across, slice(0, 2, 1), slice(1, 2, 0)};
}

int width_of(const std::string& text) { return static_cast<int>(text.size()) * Canvas::letter_width; }

std::string caption_of(const Grid& root, const Slice& slice) {
  if (root.dimensions < 3) return "";
  return fmt::format("{}> {}^  {} = {:.4g}", axis_names.at(slice.right), axis_names.at(slice.up),
                     axis_names.at(slice.normal), middle_of(root, slice.normal));
}

}  // namespace

Slices paint_slices(const Grid& root, const PatchField& field, int pixels, Shown shown) {
  const Geometry geometry = field.stretching.on_host(root);
  Slices slices{empty_slices(geometry, pixels)};
  std::vector<Raster> rasters;
  for (const Slice& slice : slices.planes) {
    Raster& raster = rasters.emplace_back(geometry, slice);
    const double* values = field.values.data();
    for (const Patch& patch : field.patches) {
      raster.add(patch, shown == Shown::values ? values : nullptr, field.solid, field.patches.size() > 1,
                 slices);
      values += patch.grid.cells.cells();
    }
  }
  if (slices.lowest > slices.highest) slices.lowest = slices.highest = 0;
  for (std::size_t n = 0; n < rasters.size(); ++n)
    rasters[n].paint(slices.lowest, slices.highest, slices.planes[n].picture);
  return slices;
}

Canvas annotate(const Grid& root, const Slices& slices, const std::string& remark) {
  constexpr int margin = 16;
  constexpr int bar_height = 14;
  constexpr int line = Canvas::letter_height + 6;
  const auto [lowest, highest] = tell_apart(slices.lowest, slices.highest);
  const auto column_width = [&](const Slice& slice) {
    return std::max(slice.picture.width(), width_of(caption_of(root, slice))) + margin;
  };
  int width = margin;
  int tallest = 0;
  for (const Slice& slice : slices.planes) {
    width += column_width(slice);
    tallest = std::max(tallest, slice.picture.height());
  }
  width = std::max(width, width_of(remark) + 2 * std::max(width_of(lowest), width_of(highest)) + 6 * margin);
  const int top = root.dimensions == 3 ? margin + line : margin;
  const int bar_top = top + tallest + margin;
  const int label_top = bar_top + bar_height + line - Canvas::letter_height;

  Canvas canvas(width, label_top + Canvas::letter_height + margin);
  int left = margin;
  for (const Slice& slice : slices.planes) {
    canvas.write(left, margin, caption_of(root, slice));
    canvas.paste(left, top, slice.picture);
    left += column_width(slice);
  }
  for (int x = margin; x < width - margin; ++x) {
    for (int y = bar_top; y < bar_top + bar_height; ++y)
      canvas.at(x, y) = colour_of((x - margin) / (width - 2.0 * margin - 1));
  }
  canvas.write(margin, label_top, lowest);
  canvas.write((width - width_of(remark)) / 2, label_top, remark);
  canvas.write(width - margin - width_of(highest), label_top, highest);
  return canvas;
}

}  // namespace graphsolve
