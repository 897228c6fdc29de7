// A small panel for each kernel, in which a bar's length is its speed beside the fastest's.
#include <cmath>
#include <sstream>

#include "report.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

using vcc::cat;

constexpr int panels_across = 3;
constexpr int margin = 20;
constexpr int header_height = 68;
constexpr int panel_width = 280;
constexpr int panel_height = 124;
constexpr int label_width = 66;
constexpr int longest_bar = 150;
constexpr int bar_pitch = 17;

// The card brings its own background, so it can be read on any page, whichever scheme the viewer reports.
constexpr const char* style = R"(<style>
text { font: 12px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 }
.strong { font-weight: 600; fill: #1f2328 }
.title { font-size: 16px }
.peer { fill: #afb8c1 }
.vcc { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d }
  .strong { fill: #f0f6fc }
  .peer { fill: #59636e }
  .vcc { fill: #4493f8 }
}
</style>
)";

struct Bar {
  std::string label;
  double speed;
  std::string figure;
  bool is_vcc;
};

std::string text(double x, int y, const std::string& attributes, const std::string& words) {
  std::string escaped;
  for (const char letter : words) escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : cat(letter);
  return cat("<text x='", fixed(x, 1), "' y='", y, "' ", attributes, '>', escaped, "</text>\n");
}

std::string panel(int place, const std::string& title, const std::vector<Bar>& bars) {
  const int left = margin + place % panels_across * panel_width;
  int y = header_height + place / panels_across * panel_height + 12;
  std::string svg = text(left, y, "class='strong'", title);
  double top_speed = 0;
  for (const Bar& bar : bars) top_speed = std::fmax(top_speed, bar.speed);
  y += 3;
  for (const Bar& bar : bars) {
    if (std::isnan(bar.speed)) continue;
    y += bar_pitch;
    const double length = std::fmax(1.5, longest_bar * bar.speed / top_speed);
    const std::string weight = bar.is_vcc ? "class='strong'" : "";
    svg += text(left, y, weight, bar.label);
    svg += cat("<rect class='", bar.is_vcc ? "vcc" : "peer", "' x='", left + label_width, "' y='", y - 10, "' width='",
               fixed(length, 1), "' height='12' rx='2'/>\n");
    svg += text(left + label_width + length + 5, y, weight, bar.figure);
  }
  return svg;
}

std::vector<Bar> bars_of(const Row& row) {
  const auto bar = [](const std::string& label, double seconds, bool is_vcc) {
    return Bar{label, 1 / seconds, milliseconds(seconds), is_vcc};
  };
  std::vector<Bar> bars{bar("vcc", row.of(forms.back()).seconds, true)};
  for (const Column column : {Column::OpenBlas, Column::Ispc, Column::OpenMp, Column::Serial})
    bars.push_back(bar(title_of(column), row.best(column).seconds, false));
  return bars;
}

std::vector<Bar> mean_bars(const std::vector<Row>& rows) {
  const auto bar = [&](const std::string& label, const std::function<Timing(const Row&)>& timing) {
    const double speed =
        geometric_mean(rows, [&](const Row& row) { return row.best(Column::Serial).seconds / timing(row).seconds; });
    return Bar{label, speed, fixed(speed, 1) + "×", label == "vcc"};
  };
  std::vector<Bar> bars{bar("vcc", [](const Row& row) { return row.of(forms.back()); }),
                        bar("best peer", &Row::fastest_peer)};
  for (const Column column : {Column::Ispc, Column::OpenMp, Column::Serial})
    bars.push_back(bar(title_of(column), [&](const Row& row) { return row.best(column); }));
  return bars;
}

}  // namespace

std::string to_svg(const Report& report) {
  const std::vector<Row>& rows = report.rows.begin()->second;
  const int width = 2 * margin + panels_across * panel_width - 20;
  const int height = header_height + (static_cast<int>(rows.size()) / panels_across + 1) * panel_height;
  std::ostringstream svg;
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height << "' viewBox='0 0 "
      << width << ' ' << height << "' role='img'>\n<title>The speed of vcc beside its peers</title>\n"
      << style << "<rect class='card' x='0.5' y='0.5' width='" << width - 1 << "' height='" << height - 1
      << "' rx='6'/>\n"
      << text(margin, 30, "class='strong title'", "Longer is faster; figures are milliseconds")
      << text(margin, 49, "",
              cat(report.processor, ", ", vcc::counted(report.threads, "thread"),
                  ". vcc with --fast-math and its best variant; each peer with its best build."));
  int place = 0;
  for (const Row& row : rows) svg << panel(place++, row.name, bars_of(row));
  svg << panel(place, "geometric mean, speed over serial", mean_bars(rows)) << "</svg>\n";
  return svg.str();
}

}  // namespace bench
