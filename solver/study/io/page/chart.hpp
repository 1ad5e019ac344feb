#pragma once

#include <span>
#include <string>
#include <vector>

// Inline SVG, styled by the page's classes.
namespace graphsolve {

/// The width of every drawing. At this size its text is still legible on a phone.
inline constexpr int drawing_width = 440;

struct ChartPoint {
  double x, y;
};

struct Series {
  std::string label;
  /// The points come by rising x.
  std::vector<ChartPoint> points;
};

enum class Scale { linear, whole_numbers, logarithmic };

struct ChartAxis {
  std::string title;
  Scale scale = Scale::linear;
};

/// Keeps a few hundred of the points: the ends, and the lowest and highest of each stretch, so that spikes
/// stay.
std::vector<ChartPoint> thinned(std::vector<ChartPoint> points);

/// The chart has a legend if the series have labels, and a line for a tolerance above zero. Points that an axis
/// cannot show are left out.
std::string line_chart(const ChartAxis& x, const ChartAxis& y, std::span<const Series> series,
                       double tolerance = 0);

struct Bar {
  std::string label;
  double size;
  std::string text;
};

std::string bar_chart(const std::string& title, std::span<const Bar> bars);

/// The opening tag of a drawing.
std::string begin_drawing(const std::string& title, int height);

}  // namespace graphsolve
