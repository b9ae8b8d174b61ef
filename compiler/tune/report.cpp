#include "tune/report.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "support/error.hpp"
#include "tune/ranking.hpp"

namespace kiln::compiler {
namespace {

constexpr auto style = R"(
body { font: 15px system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em; color: #222 }
table { border-collapse: collapse; font-size: 13px } td, th { padding: 2px 10px; text-align: left }
tr:nth-child(even) { background: #f3f3f3 } svg { max-width: 720px; font-size: 11px } line { stroke: #ddd }
.before { color: #777; fill: white; stroke: #777 } .after { color: #0b63ce; fill: #0b63ce; stroke: #0b63ce }
polyline.before, polyline.after { fill: none }
)";

// The edges of the plot, within a drawing of 720 by 280.
constexpr double left = 60, right = 690, top = 15, bottom = 240;

struct Point {
  const Problem* problem;
  double before, after;  // units of work a nanosecond
  std::string variant;
};

std::string escaped(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  boost::replace_all(text, ">", "&gt;");
  return text;
}

std::string row(const Words& cells, std::string_view tag = "td") {
  std::string text = "<tr>";
  for (const std::string& cell : cells) text += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
  return text + "</tr>\n";
}

// The problems that have been measured, smallest first.
std::vector<Point> points_of(const Study& study, const std::vector<TunedRule>& rules, const Results& results) {
  std::vector<Point> points;
  for (const Problem& problem : study.problems) {
    Samples present;
    for (const Measured& entry : standings(study, problem, results)) {
      std::ranges::copy(entry.record->present_times, std::back_inserter(present));
    }
    if (present.empty()) continue;
    const Record* better = improvement(study, problem, rules, results);
    const double before = problem.work / median(better ? better->present_times : present);
    points.push_back({&problem, before, better ? before / better->ratio() : before,
                      better ? better->variant : problem.present.name});
  }
  std::ranges::sort(points, {}, [](const Point& point) { return std::pair(point.problem->work, point.problem); });
  return points;
}

// Work runs along a logarithmic axis. Lines join the shapes of one class.
std::string chart(const std::vector<Point>& points, const std::string& unit) {
  const int first = std::floor(std::log10(std::max(1.0, points.front().problem->work)));
  const int last = std::floor(std::log10(std::max(1.0, points.back().problem->work))) + 1;
  const double fastest = std::ranges::max(points, {}, &Point::after).after;
  const auto x = [&](double power) { return left + (right - left) * (power - first) / (last - first); };
  const auto y = [&](double speed) { return bottom - (bottom - top) * speed / fastest; };

  std::string svg = "<svg viewBox='0 0 720 280' role='img'>\n";
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    svg += fmt::format("<line x1='{0}' x2='{1}' y1='{2:.1f}' y2='{2:.1f}'/><text x='4' y='{2:.1f}'>{3:.4g}</text>\n",
                       left, right, y(share * fastest), share * fastest);
  }
  for (int power = first; power <= last; ++power) {
    svg += fmt::format("<text x='{:.1f}' y='256' text-anchor='middle'>1e{}</text>\n", x(power), power);
  }
  svg += fmt::format("<text x='375' y='274' text-anchor='middle'>size, in {}</text>\n", escaped(unit));
  for (const auto& [series, speed] : {std::pair("before", &Point::before), std::pair("after", &Point::after)}) {
    std::map<std::string, std::string> lines;
    for (const Point& point : points) {
      const double across = x(std::log10(std::max(1.0, point.problem->work))), down = y(point.*speed);
      lines[point.problem->kind] += fmt::format("{:.1f},{:.1f} ", across, down);
      svg += fmt::format("<circle class='{}' cx='{:.1f}' cy='{:.1f}' r='4'><title>{}</title></circle>\n", series,
                         across, down, escaped(point.problem->name));
    }
    for (const auto& [kind, line] : lines) svg += fmt::format("<polyline class='{}' points='{}'/>\n", series, line);
  }
  return svg + "</svg>\n";
}

std::string section(const Study& study, const std::vector<Point>& points) {
  std::string html = fmt::format(
      "<h2>{}</h2>\n<p>Billions of {} a second, <span class='before'>○ before</span> and <span class='after'>● "
      "after</span></p>\n{}<table>\n{}",
      escaped(problem_name(study.family, study.axes, {})), escaped(study.unit), chart(points, study.unit),
      row({"class", "sizes", "before", "after", "gain", "variant"}, "th"));
  for (const auto& [problem, before, after, variant] : points) {
    html += row({problem->kind, problem_name("", {}, problem->sizes), fmt::format("{:.5g}", before),
                 fmt::format("{:.5g}", after), fmt::format("{:.2f}", after / before), variant});
  }
  return html + "</table>\n";
}

}  // namespace

std::string report_page(const std::vector<Study>& studies, const std::vector<TunedRule>& rules,
                        const Results& results) {
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n<title>Kiln on {0}</title>\n<style>{1}</style>\n"
      "<h1>Kiln on {0}</h1>\n",
      escaped(results.device.device_name), style);
  for (const Study& study : studies) {
    if (const auto points = points_of(study, rules, results); !points.empty()) html += section(study, points);
  }
  std::string rejected;
  for (const Record* failure : failures_of(studies, results)) {
    rejected += row({failure->status, failure->variant, failure->detail});
  }
  if (!rejected.empty()) html += "<h2>Rejected</h2>\n<table>\n" + rejected + "</table>\n";
  return html + "</html>\n";
}

}  // namespace kiln::compiler
