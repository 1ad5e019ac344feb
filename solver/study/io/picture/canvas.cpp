#include "solver/study/io/picture/canvas.hpp"

#include <algorithm>
#include <cmath>

namespace graphsolve {
namespace {

constexpr int first_shade = 3;
constexpr int shades = 200;
constexpr int outline_shades = 50;

constexpr int glyph_columns = 5;
constexpr int glyph_rows = 7;

struct Glyph {
  char letter;
  /// The rows count from the top, and the highest of five bits is on the left.
  std::array<std::uint8_t, glyph_rows> rows;
};

constexpr auto glyphs = std::to_array<Glyph>({
    {'0', {14, 17, 17, 17, 17, 17, 14}}, {'1', {4, 12, 4, 4, 4, 4, 14}},    {'2', {14, 17, 1, 2, 4, 8, 31}},
    {'3', {30, 1, 1, 14, 1, 1, 30}},     {'4', {2, 6, 10, 18, 31, 2, 2}},   {'5', {31, 16, 30, 1, 1, 17, 14}},
    {'6', {6, 8, 16, 30, 17, 17, 14}},   {'7', {31, 1, 2, 4, 4, 8, 8}},     {'8', {14, 17, 17, 14, 17, 17, 14}},
    {'9', {14, 17, 17, 15, 1, 2, 12}},   {'.', {0, 0, 0, 0, 0, 12, 12}},    {'-', {0, 0, 0, 31, 0, 0, 0}},
    {'+', {0, 4, 4, 31, 4, 4, 0}},       {'=', {0, 0, 31, 0, 31, 0, 0}},    {'e', {0, 0, 14, 17, 31, 16, 14}},
    {'x', {0, 0, 17, 10, 4, 10, 17}},    {'y', {0, 17, 17, 17, 15, 1, 14}}, {'z', {0, 0, 31, 2, 4, 8, 31}},
    {'t', {8, 8, 30, 8, 8, 9, 6}},       {'>', {0, 4, 2, 31, 2, 4, 0}},     {'^', {4, 14, 21, 4, 4, 4, 4}},
});

double clamped(double fraction) { return fraction > 0 ? std::min(fraction, 1.0) : 0; }

Rgb mixed(const Rgb& from, const Rgb& to, double share) {
  Rgb colour{};
  for (std::size_t n = 0; n < colour.size(); ++n)
    colour.at(n) = static_cast<std::uint8_t>(std::lround(from.at(n) + share * (to.at(n) - from.at(n))));
  return colour;
}

}  // namespace

Rgb viridis(double fraction) {
  // Even samples of the map by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0).
  constexpr auto samples = std::to_array<Rgb>({{68, 1, 84},
                                               {72, 24, 106},
                                               {71, 45, 123},
                                               {66, 64, 134},
                                               {59, 82, 139},
                                               {51, 99, 141},
                                               {44, 114, 142},
                                               {38, 129, 142},
                                               {33, 144, 140},
                                               {31, 159, 136},
                                               {40, 174, 128},
                                               {62, 188, 116},
                                               {93, 201, 99},
                                               {130, 211, 76},
                                               {171, 220, 50},
                                               {213, 226, 26},
                                               {253, 231, 37}});
  const double place = clamped(fraction) * (samples.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), samples.size() - 2);
  return mixed(samples.at(below), samples.at(below + 1), place - static_cast<double>(below));
}

Colour colour_of(double fraction, bool on_outline) {
  const int first = on_outline ? first_shade + shades : first_shade;
  const int steps = on_outline ? outline_shades : shades;
  return static_cast<Colour>(first + std::lround(clamped(fraction) * (steps - 1)));
}

std::vector<Rgb> palette() {
  constexpr Rgb white{255, 255, 255};
  constexpr Rgb ink{32, 32, 32};
  constexpr Rgb grey{176, 176, 176};
  std::vector<Rgb> colours{white, ink, grey};
  for (int n = 0; n < shades; ++n) colours.push_back(viridis(n / (shades - 1.0)));
  for (int n = 0; n < outline_shades; ++n) {
    const double fraction = n / (outline_shades - 1.0);
    colours.push_back(fraction < 0.65 ? mixed(viridis(fraction), white, 0.4)
                                      : mixed(viridis(fraction), ink, 0.3));
  }
  return colours;
}

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, Colour::paper) {}

void Canvas::paste(int left, int top, const Canvas& picture) {
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) at(left + x, top + y) = picture.at(x, y);
  }
}

void Canvas::write(int left, int top, std::string_view text) {
  constexpr int scale = letter_height / glyph_rows;
  for (const char letter : text) {
    const auto* glyph = std::ranges::find(glyphs, letter, &Glyph::letter);
    const bool is_drawn = glyph != glyphs.end() && left >= 0 && left + letter_width <= width_;
    for (int y = 0; is_drawn && y < letter_height; ++y) {
      for (int x = 0; x < scale * glyph_columns; ++x) {
        if ((glyph->rows.at(y / scale) >> (glyph_columns - 1 - x / scale) & 1) != 0)
          at(left + x, top + y) = Colour::ink;
      }
    }
    left += letter_width;
  }
}

}  // namespace graphsolve
