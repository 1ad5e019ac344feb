#include "solver/study/io/page/graph_drawing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/study/io/page/chart.hpp"
#include "solver/text/markup.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

class ProgramDrawing {
 public:
  std::string draw(const Program& program) {
    add_steps(program, 0);
    const std::string spine =
        fmt::format(R"(<path class="edge" d="M{} 10V{}"/>)", drawing_width / 2, top_ - row);
    return begin_drawing("the recorded graph", top_) + frames_ + spine + nodes_ + "</svg>\n";
  }

 private:
  static constexpr int row = 26;
  static constexpr int node_height = 20;
  static constexpr int indent = 10;
  static constexpr std::ptrdiff_t longest_run = 40;

  static bool is_loop(const Step& step) { return std::holds_alternative<LoopStep>(step.action); }

  void add_steps(std::span<const Step> steps, int depth) {
    while (!steps.empty()) {
      const std::ptrdiff_t run = std::ranges::find_if(steps, is_loop) - steps.begin();
      const std::ptrdiff_t shown = run > longest_run ? longest_run / 2 - 1 : std::max<std::ptrdiff_t>(run, 1);
      for (const Step& step : steps.first(shown))
        std::visit([&](const auto& action) { add(action, depth); }, step.action);
      if (run > longest_run) add_node(fmt::format("… {} more steps …", run - 2 * shown), "", "gap", depth);
      steps = steps.subspan(run > longest_run ? run - shown : shown);
    }
  }

  void add(const KernelStep& step, int depth) {
    add_node(step.entry->name, step.extent.cells() != 1 ? grouped(step.extent.cells()) : "", "node", depth);
  }
  void add(const CopyToHostStep& step, int depth) {
    add_node("copy to the host", fmt::format("{} bytes", step.bytes), "node other", depth);
  }
  void add(const CallStep& step, int depth) { add_node(step.name, "", "node other", depth); }
  void add(const LoopStep& loop, int depth) {
    const int frame_top = top_;
    nodes_ +=
        fmt::format(R"(<text class="keyword" x="{}" y="{}">↻ while</text>)", (depth + 1) * indent, top_ + 16);
    top_ += row - 2;
    add_steps(loop.body, depth + 1);
    frames_ += fmt::format(R"(<rect class="loop" x="{}" y="{}" width="{}" height="{}" rx="6"/>)",
                           depth * indent + 1, frame_top, width_at(depth), top_ - frame_top);
    top_ += row - node_height;
  }

  static int width_at(int depth) { return drawing_width - 2 * (depth * indent + 1); }

  void add_node(const std::string& name, const std::string& size, const char* style, int depth) {
    const int left = depth * indent + 1;
    nodes_ +=
        fmt::format(R"(<rect class="{0}" x="{1}" y="{2}" width="{3}" height="{4}" rx="3"/>)"
                    R"(<text x="{5}" y="{6}">{7}</text><text class="end faint" x="{8}" y="{6}">{9}</text>)"
                    "\n",
                    style, left, top_, width_at(depth), node_height, left + 7, top_ + 14, escaped(name),
                    drawing_width - left - 7, size);
    top_ += row;
  }

  std::string frames_, nodes_;
  int top_ = 1;
};

}  // namespace

std::string draw_program(const Program& program) { return ProgramDrawing().draw(program); }

}  // namespace graphsolve
