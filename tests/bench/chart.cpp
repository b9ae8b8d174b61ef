// Results as a bar chart: for each case, a bar for each library that is as long as its speed, scaled to the fastest.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "results.hpp"

namespace kiln::test {
namespace {

constexpr int kWidth = 860, kMargin = 24, kTop = 76, kBarsLeft = 250, kLongestBar = 400, kBarPitch = 15, kRowGap = 13;

const char* colour_of(const std::string& library) {
  return library == kKiln ? "#e2591b" : library == "CLBlast" ? "#c3cad3" : "#5f7c9c";
}

std::string escaped(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  return text;
}

class Chart {
 public:
  explicit Chart(const Results& results) : results_(results), libraries_(results.peers) {
    libraries_.insert(libraries_.begin(), kKiln);
  }

  std::string draw() {
    draw_heading();
    for (const Row& row : results_.rows) {
      if (row.is_right() && row.find(kKiln)) draw_row(row);
    }
    if (y_ == kTop) throw std::invalid_argument("there is no result to draw");
    // The background keeps the text legible on a dark page.
    std::ostringstream svg;
    svg << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << kWidth << R"(" height=")" << y_ + kRowGap
        << R"(" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#24292f">)" << '\n'
        << R"(<rect width="100%" height="100%" rx="8" fill="#fff"/>)" << '\n'
        << body_.str() << "</svg>";
    return svg.str();
  }

 private:
  void text(int x, int y, const std::string& words, const char* style = "") {
    body_ << "<text x=\"" << x << "\" y=\"" << y << "\" " << style << '>' << escaped(words) << "</text>\n";
  }

  void bar(int x, int y, int length, const std::string& library) {
    body_ << "<rect x=\"" << x << "\" y=\"" << y << "\" width=\"" << length << R"(" height="12" rx="2" fill=")"
          << colour_of(library) << "\"/>\n";
  }

  void draw_heading() {
    constexpr int kLegendPitch = 100;
    text(kMargin, 32, results_.device, R"(font-size="16" font-weight="bold")");
    text(kMargin, 56, results_.first_calls ? "First call; shorter is better" : "Speed; longer is better",
         R"(fill="#57606a")");
    int x = kBarsLeft;
    for (const std::string& library : libraries_) {
      bar(x, 46, 12, library);
      text(x + 18, 56, library);
      x += kLegendPitch;
    }
    if (!results_.peers.empty())
      text(kWidth - kMargin, 56, "against " + results_.peers.front(), R"(text-anchor="end" fill="#57606a")");
  }

  double length_of(const Timing& timing) const { return results_.first_calls ? timing.seconds : 1 / timing.seconds; }

  std::string figure(const Row& row, const Timing& timing) const {
    if (results_.first_calls) return short_number(timing.seconds * 1e3) + " ms";
    const double giga = (row.flops > 0 ? row.flops : row.bytes) / timing.seconds / 1e9;
    if (row.flops == 0) return short_number(giga) + " GB/s";
    const bool tera = row.flops / row.find(kKiln)->seconds >= 1e12;
    return tera ? short_number(giga / 1e3) + " TFLOP/s" : short_number(giga) + " GFLOP/s";
  }

  void draw_row(const Row& row) {
    double longest = 0;
    for (const Timing& timing : row.timings) {
      if (timing.seconds > 0) longest = std::max(longest, length_of(timing));
    }
    const int top = y_;
    for (const Timing& timing : row.timings) {
      if (timing.seconds == 0) continue;
      const int length = std::max(1, static_cast<int>(kLongestBar * length_of(timing) / longest));
      bar(kBarsLeft, y_, length, timing.library);
      text(kBarsLeft + length + 6, y_ + 10, figure(row, timing) + (timing.fault.empty() ? "" : ", inexact"),
           R"(font-size="11" fill="#57606a")");
      y_ += kBarPitch;
    }
    std::string label = row.label + (row.note.empty() ? "" : "," + row.note);
    boost::replace_all(label, ":", " ");
    boost::replace_all(label, ",", ", ");
    const int middle = (top + y_) / 2 + 3;
    text(kBarsLeft - 12, middle, label, R"(text-anchor="end" font-size="13")");
    if (const double ratio = results_.peers.empty() ? 0 : row.ratio(results_.peers.front()); ratio > 0) {
      text(kWidth - kMargin, middle, short_number(ratio) + "×",
           R"(text-anchor="end" font-size="15" font-weight="bold")");
    }
    y_ += kRowGap;
  }

  const Results& results_;
  std::vector<std::string> libraries_;
  std::ostringstream body_;
  int y_ = kTop;
};

}  // namespace

std::string draw_chart(const Results& results) { return Chart(results).draw(); }

}  // namespace kiln::test
