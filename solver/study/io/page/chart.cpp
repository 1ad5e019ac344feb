#include "solver/study/io/page/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/study/io/picture/canvas.hpp"
#include "solver/text/markup.hpp"

namespace graphsolve {
namespace {

constexpr int chart_height = 280;
constexpr double plot_left = 72, plot_right = drawing_width - 24, plot_top = 10,
                 plot_bottom = chart_height - 42;
constexpr std::size_t most_marked_points = 30;

/// Places values between two pixels, on a range that ends at round numbers.
class Ruler {
 public:
  Ruler(Scale scale, double from, double to) : scale_(scale), from_(from), to_(to) {}

  /// Larger values would overflow the range.
  bool can_show(double value) const {
    return is_logarithmic() ? value > 0 && std::isfinite(value) : std::fabs(value) < 1e307;
  }

  void include(double value) {
    lowest_ = std::min(lowest_, transformed(value));
    highest_ = std::max(highest_, transformed(value));
  }

  /// This comes after the last `include`.
  void round_off() {
    constexpr double most_steps = 5;
    if (lowest_ > highest_) lowest_ = highest_ = 0;
    const double size = std::max(std::fabs(lowest_), std::fabs(highest_));
    const double least_step = scale_ == Scale::linear && size > 1e-300 ? size * 1e-3 : 1;
    const double wanted = std::max((highest_ - lowest_) / most_steps, least_step);
    const double decade = std::pow(10, std::floor(std::log10(wanted)));
    for (const double digit : {10, 5, 2, 1}) {
      if (digit * decade >= wanted) step_ = digit * decade;
    }
    first_step_ = std::floor(lowest_ / step_ + 1e-9);
    steps_ = std::max(1, static_cast<int>(std::ceil(highest_ / step_ - 1e-9) - first_step_));
  }

  double place(double value) const { return place_of_tick(transformed(value) / step_ - first_step_); }
  int steps() const { return steps_; }
  double place_of_tick(double tick) const { return std::lerp(from_, to_, tick / steps_); }
  std::string label_of_tick(int tick) const {
    const double value = (first_step_ + tick) * step_ + 0.0;  // Adding zero turns −0 into 0.
    if (!is_logarithmic())
      return scale_ == Scale::linear ? fmt::format("{:.4g}", value) : fmt::format("{:.6g}", value);
    return value == 0 ? "1" : fmt::format("1e{}", value);
  }

 private:
  bool is_logarithmic() const { return scale_ == Scale::logarithmic; }
  double transformed(double value) const { return is_logarithmic() ? std::log10(value) : value; }

  Scale scale_;
  double from_, to_;
  double lowest_ = HUGE_VAL, highest_ = -HUGE_VAL;
  double step_ = 1, first_step_ = 0;
  int steps_ = 1;
};

std::string draw_axes(const Ruler& across, const Ruler& up, const ChartAxis& x, const ChartAxis& y) {
  std::string svg;
  for (int tick = 0; tick <= across.steps(); ++tick) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" class="middle">{4}</text>)",
        across.place_of_tick(tick), plot_top, plot_bottom, plot_bottom + 17, across.label_of_tick(tick));
  }
  for (int tick = 0; tick <= up.steps(); ++tick) {
    svg += fmt::format(
        R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" class="end">{4}</text>)",
        up.place_of_tick(tick), plot_left, plot_right, plot_left - 6, up.label_of_tick(tick));
  }
  return svg + fmt::format(R"svg(<text x="{}" y="{}" class="middle">{}</text>)svg"
                           R"svg(<text transform="translate(12 {}) rotate(-90)" class="middle">{}</text>)svg",
                           (plot_left + plot_right) / 2, chart_height - 5, escaped(x.title),
                           (plot_top + plot_bottom) / 2, escaped(y.title));
}

std::string draw_series(const Series& series, const std::string& colour, const Ruler& across, const Ruler& up) {
  std::string line;
  std::string marks;
  for (const auto& [x, y] : series.points) {
    line += fmt::format("{:.1f},{:.1f} ", across.place(x), up.place(y));
    if (series.points.size() <= most_marked_points)
      marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)", across.place(x), up.place(y));
  }
  return fmt::format("<g class=\"series\" color=\"{}\"><title>{}</title><polyline points=\"{}\"/>{}</g>\n",
                     colour, escaped(series.label), line, marks);
}

std::string colour_of_series(std::size_t number, std::size_t count) {
  // Okabe and Ito's colours, which the colour-blind can tell apart too.
  constexpr std::array few{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"};
  if (count <= few.size()) return few.at(number);
  // The colours run from dark to light, short of the yellow that white paper would hide.
  const double fraction = 0.85 * static_cast<double>(number) / static_cast<double>(count - 1);
  const Rgb colour = viridis(fraction);
  return fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]);
}

}  // namespace

std::vector<ChartPoint> thinned(std::vector<ChartPoint> points) {
  constexpr std::size_t stretches = 150;
  if (points.size() <= 2 * stretches) return points;
  const std::span<const ChartPoint> inner = std::span(points).subspan(1, points.size() - 2);
  std::vector<ChartPoint> kept{points.front()};
  for (std::size_t n = 0; n < stretches; ++n) {
    const std::size_t begin = n * inner.size() / stretches;
    const auto stretch = inner.subspan(begin, (n + 1) * inner.size() / stretches - begin);
    const auto [lowest, highest] = std::ranges::minmax_element(stretch, {}, &ChartPoint::y);
    kept.push_back(*std::min(lowest, highest));
    if (lowest != highest) kept.push_back(*std::max(lowest, highest));
  }
  kept.push_back(points.back());
  return kept;
}

std::string line_chart(const ChartAxis& x, const ChartAxis& y, std::span<const Series> series,
                       double tolerance) {
  Ruler across(x.scale, plot_left, plot_right);
  Ruler up(y.scale, plot_bottom, plot_top);
  std::vector<Series> shown(series.begin(), series.end());
  for (Series& one : shown) {
    std::erase_if(one.points, [&](const ChartPoint& p) { return !across.can_show(p.x) || !up.can_show(p.y); });
    for (const ChartPoint& point : one.points) {
      across.include(point.x);
      up.include(point.y);
    }
  }
  if (y.scale == Scale::whole_numbers) up.include(0);
  const bool has_tolerance = tolerance > 0;
  if (has_tolerance) up.include(tolerance);
  across.round_off();
  up.round_off();

  std::string svg = begin_drawing(y.title + " against " + x.title, chart_height) + draw_axes(across, up, x, y);
  std::string legend;
  if (has_tolerance) {
    svg += fmt::format(
        R"(<path class="tolerance" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="-4">tolerance</text>)",
        plot_left, up.place(tolerance), plot_right, plot_left + 4);
  }
  for (std::size_t n = 0; n < shown.size(); ++n) {
    const std::string colour = colour_of_series(n, shown.size());
    svg += draw_series(shown[n], colour, across, up);
    if (!shown[n].label.empty())
      legend += fmt::format(R"(<li><i style="background:{}"></i>{}</li>)", colour, escaped(shown[n].label));
  }
  return svg + "</svg>\n" + (legend.empty() ? "" : "<ul class=\"legend\">" + legend + "</ul>\n");
}

std::string bar_chart(const std::string& title, std::span<const Bar> bars) {
  constexpr int row = 28;
  constexpr int left = 90;
  constexpr int longest = drawing_width - left - 120;
  double largest = 0;
  for (const Bar& bar : bars) largest = std::max(largest, bar.size);
  std::string svg = begin_drawing(title, row * static_cast<int>(bars.size()));
  int top = 4;
  for (const Bar& bar : bars) {
    const double length = bar.size > 0 ? std::max(1.0, longest * bar.size / largest) : 0;
    svg += fmt::format(
        R"(<text x="{0}" y="{1}" class="end">{2}</text>)"
        R"(<rect class="bar" x="{3}" y="{4}" width="{5:.1f}" height="20"/><text x="{6:.1f}" y="{1}">{7}</text>)",
        left - 8, top + 14, escaped(bar.label), left, top, length, left + length + 6, escaped(bar.text));
    top += row;
  }
  return svg + "</svg>\n";
}

std::string begin_drawing(const std::string& title, int height) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", drawing_width, height,
                     escaped(title));
}

}  // namespace graphsolve
