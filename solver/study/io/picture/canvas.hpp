#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace graphsolve {

using Rgb = std::array<std::uint8_t, 3>;

/// The colour map viridis, for a fraction from 0 to 1. Equal steps in the fraction look equally large.
Rgb viridis(double fraction);

/// A place in the one palette that all pictures share.
enum class Colour : std::uint8_t { paper, ink, solid };

/// Viridis in 200 steps. An outline is a paler or darker shade, so the field shows through the finest mesh.
Colour colour_of(double fraction, bool on_outline = false);
std::vector<Rgb> palette();

/// Pixels count from the top left corner.
class Canvas {
 public:
  static constexpr int letter_width = 12;
  static constexpr int letter_height = 14;

  Canvas(int width, int height);

  int width() const { return width_; }
  int height() const { return height_; }
  Colour& at(int x, int y) { return pixels_.at(static_cast<std::size_t>(y) * width_ + x); }
  Colour at(int x, int y) const { return pixels_.at(static_cast<std::size_t>(y) * width_ + x); }

  void paste(int left, int top, const Canvas& picture);
  /// The font has numbers, `x y z t =`, and `>` and `^` for arrows. What does not fit is cut off.
  void write(int left, int top, std::string_view text);

 private:
  int width_, height_;
  std::vector<Colour> pixels_;
};

}  // namespace graphsolve
