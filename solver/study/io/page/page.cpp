#include "solver/study/io/page/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/study/io/page/graph_drawing.hpp"
#include "solver/study/io/page/style.hpp"
#include "solver/study/io/picture/png.hpp"
#include "solver/study/io/picture/slices.hpp"
#include "solver/study/io/summary.hpp"
#include "solver/text/markup.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

std::string section(const char* id, std::string_view title, const std::string& body, bool is_wide = false) {
  return fmt::format("<section id=\"{}\"{}><h2>{}</h2>\n{}</section>\n", id, is_wide ? R"( class="wide")" : "",
                     title, body);
}

std::string note(const std::string& text) { return "<p class=\"note\">" + escaped(text) + "</p>\n"; }

std::string heading(const Report& report) {
  const bool missed = report.missed_expectations && !report.missed_expectations->empty();
  const char* grade = report.status == Status::converged && report.warnings.empty() ? "good" : "doubtful";
  if (!is_success(report.status) || missed) grade = "bad";
  return fmt::format("<h1>{}</h1>\n<p class=\"status {}\">{}{}</p>\n",
                     escaped(report.name.empty() ? "GraphSolve" : report.name), grade, in_words(report.status),
                     missed ? "; an expectation was missed" : "");
}

std::string warnings(const Report& report) {
  std::string items;
  for (const auto& list : {report.missed_expectations.value_or(std::vector<std::string>()), report.warnings}) {
    for (const std::string& text : list) items += "<li>" + escaped(text) + "</li>\n";
  }
  return items.empty() ? ""
                       : section("warnings", "Warnings", "<ul class=\"warnings\">" + items + "</ul>", true);
}

/// A browser would break 1e-08 at the hyphen.
std::string with_whole_numbers(std::string_view text) {
  constexpr std::size_t longest_number = 12;
  std::string html;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    const bool could_break = word.size() <= longest_number && word.find('-') != std::string_view::npos;
    html += could_break ? "<span class=\"whole\">" + escaped(word) + "</span>" : escaped(word);
    if (word.size() < text.size()) html += ' ';
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return html;
}

std::string facts(const Report& report) {
  std::string list;
  for (const auto& [label, text] : facts_of(report))
    list += fmt::format("<dt>{}</dt><dd>{}</dd>\n", label, with_whole_numbers(text));
  return section("summary", "Summary", "<dl>" + list + "</dl>");
}

std::string residuals(const PageContent& content) {
  const Report& report = content.report;
  std::string body = line_chart({"iteration", Scale::whole_numbers}, {"relative residual", Scale::logarithmic},
                                content.histories, report.stopping.rtol);
  const auto points = std::ranges::count(report.solves, true, &SolveRecord::ends_point);
  if (std::ssize(content.histories) < points)
    body += note(fmt::format("{} of the sweep's {} points.", content.histories.size(), grouped(points)));
  if (std::ssize(report.solves) > std::max<Count>(points, 1))
    body += note(points > 1 ? "The last solve of each point." : "The last solve.");
  if (report.solves.back().relative_residual == 0)
    body += note("It ends at zero, which a log axis cannot show.");
  return section("residuals", "Residual history", body);
}

std::string colour_bar(const Slices& slices) {
  constexpr int steps = 16;
  std::string stops;
  for (int n = 0; n <= steps; ++n) {
    const Rgb colour = viridis(static_cast<double>(n) / steps);
    stops += fmt::format(",rgb({},{},{})", colour[0], colour[1], colour[2]);
  }
  const auto [lowest, highest] = tell_apart(slices.lowest, slices.highest);
  return fmt::format(R"html(<div class="ramp" style="background:linear-gradient(90deg{})"></div>)html"
                     R"(<div class="ends"><span>{}</span><span>{}</span></div>)",
                     stops, lowest, highest);
}

std::string pictures(const Grid& root, const PatchField& field, Shown shown) {
  const Slices slices = paint_slices(root, field, root.dimensions == 3 ? 336 : 512, shown);
  const auto range = [&](int axis) {
    const auto [from, to] = tell_apart(root.lower.at(axis), root.upper.at(axis));
    return fmt::format("{} from {} to {}", axis_names.at(axis), from, to);
  };
  std::string figures;
  for (const Slice& slice : slices.planes) {
    std::string caption = "→ " + range(slice.right);
    if (root.dimensions > 1) caption += ", ↑ " + range(slice.up);
    if (root.dimensions > 2)
      caption += fmt::format(", at {} = {:.4g}", axis_names.at(slice.normal), middle_of(root, slice.normal));
    figures += fmt::format(
        "<figure><img alt=\"{}\" src=\"data:image/png;base64,{}\"><figcaption>{}</figcaption></figure>\n",
        shown == Shown::values ? "the solution" : "the mesh", base64(encode_png(slice.picture)), caption);
  }
  return "<div class=\"planes\">" + figures + "</div>" + colour_bar(slices);
}

std::string note_on_whole_box(const PatchField& field) {
  const auto [least, most] = std::ranges::minmax(field.values);
  const auto [lowest, highest] = tell_apart(least, most);
  return note(
      fmt::format("These are the mid-planes. In the whole box the values run from {} to {}.", lowest, highest));
}

std::string solution(const PageContent& content) {
  const Report& report = content.report;
  const SolveRecord& last = report.solves.back();
  std::string which = describe(last.point);
  if (last.t) which += fmt::format("{}t = {:.6g}", which.empty() ? "" : ", ", *last.t);
  if (last.column) which += fmt::format("{}column {}", which.empty() ? "" : ", ", *last.column);
  const std::string title = which.empty() ? "Solution" : "Solution at " + escaped(which);
  if (content.root != nullptr) {
    const bool is_3d = content.root->dimensions == 3;
    return section("solution", title,
                   pictures(*content.root, content.solution, Shown::values) +
                       (is_3d ? note_on_whole_box(content.solution) : ""),
                   is_3d);
  }
  const auto column = std::span(content.solution.values)
                          .subspan((last.column.value_or(1) - 1) * report.unknowns, report.unknowns);
  std::vector<ChartPoint> points;
  for (const double value : column) points.push_back({static_cast<double>(points.size() + 1), value});
  return section("solution", title,
                 line_chart({"row", Scale::whole_numbers}, {"x"}, std::array{Series{"", thinned(points)}}));
}

/// Returns the solves of the last sweep point.
std::span<const SolveRecord> last_solves(const Report& report) {
  std::size_t first = report.solves.size() - 1;
  while (first > 0 && !report.solves[first - 1].ends_point) --first;
  return std::span(report.solves).subspan(first);
}

std::string against_time(const Report& report, const char* title, Count SolveRecord::* figure) {
  std::vector<ChartPoint> points;
  for (const SolveRecord& solve : last_solves(report))
    points.push_back({solve.t.value_or(0), static_cast<double>(solve.*figure)});
  return line_chart({"t"}, {title, Scale::whole_numbers}, std::array{Series{"", thinned(points)}});
}

std::string error_against_cells(const Report& report, const RefinementSummary& mesh) {
  std::vector<Series> series{{"estimated from the data alone", {}},
                             {"estimated after a solve", {}},
                             {"against the exact solution", {}}};
  for (const auto& [cells, error] : mesh.foreseen)
    series[0].points.push_back({static_cast<double>(cells), error});
  for (const SolveRecord& solve : last_solves(report)) {
    const auto cells = static_cast<double>(solve.cells);
    if (solve.estimated_error) series[1].points.push_back({cells, *solve.estimated_error});
    if (solve.error) series[2].points.push_back({cells, solve.error->max});
  }
  std::erase_if(series, [](const Series& one) {
    return std::ranges::none_of(one.points, [](const ChartPoint& point) { return point.y > 0; });
  });
  return line_chart({"cells", Scale::logarithmic}, {"largest error", Scale::logarithmic}, series,
                    report.error_tolerance);
}

std::string refinement(const PageContent& content) {
  const Report& report = content.report;
  if (!report.refinement || content.root == nullptr) return "";
  const std::string mesh = pictures(*content.root, content.solution, Shown::levels) +
                           note("Coloured by level. Thin lines outline the blocks.");
  return section("mesh", "Mesh", mesh, content.root->dimensions == 3) +
         (report.solves.back().t
              ? section("cells", "Cells", against_time(report, "cells", &SolveRecord::cells))
              : section("errors", "Error against cells", error_against_cells(report, *report.refinement)));
}

std::string solves(const Report& report) {
  constexpr std::size_t most_rows = 24;
  if (report.solves.back().t)
    return section("solves", "Iterations in each step",
                   against_time(report, "iterations", &SolveRecord::iterations));
  std::string rows;
  for (const auto& row : table_of_solves(report, most_rows)) {
    const char* tag = rows.empty() ? "th" : "td";
    rows += "<tr>";
    for (const std::string& cell : row) rows += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    rows += "</tr>\n";
  }
  return rows.empty() ? ""
                      : section("solves", "Solves", "<div class=\"scroll\"><table>" + rows + "</table></div>");
}

std::string times(const Timings& ms) {
  std::vector<Bar> bars;
  const auto add = [&](const char* label, double time) {
    bars.push_back(
        {label, time, fmt::format("{} ({:.0f}%)", format_milliseconds(time), 100 * time / ms.total)});
  };
  add("reading", ms.read);
  add("set-up", ms.setup - ms.regrid);
  if (ms.regrid > 0) add("regridding", ms.regrid);
  add("solving", ms.solve);
  add("the rest", std::max(0.0, ms.total - ms.read - ms.setup - ms.solve));
  return section(
      "time", "Where the time went",
      bar_chart("time", bars) +
          note("The rest is starting the device, measuring errors, writing files, verifying and repeating."));
}

std::string graph(const PageContent& content) {
  if (content.program.empty()) return "";
  return section("graph", "The recorded graph",
                 draw_program(content.program) + note("Each box is a step, with the cells that it covers."));
}

}  // namespace

std::string make_page(const PageContent& content) {
  const Report& report = content.report;
  return fmt::format(
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
             "style-src 'unsafe-inline'\">\n"
             "<title>{}</title>\n<style>{}</style>\n</head>\n<body>\n",
             escaped(report.name.empty() ? "GraphSolve" : report.name + " · GraphSolve"), page_style) +
         heading(report) + "<main>\n" + warnings(report) + facts(report) + residuals(content) +
         solution(content) + refinement(content) + solves(report) + times(report.time_ms) + graph(content) +
         section("configuration", "Configuration", "<pre>" + escaped(content.configuration) + "</pre>") +
         "</main>\n</body>\n</html>\n";
}

}  // namespace graphsolve
