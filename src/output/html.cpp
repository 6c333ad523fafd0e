#include "output/html.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "output/escape.hpp"

namespace lbm {
namespace {

constexpr const char* kStyle = R"(
body{font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,sans-serif;color:#1d2733;background:#fff;
  max-width:1160px;margin:0 auto;padding:28px 24px 56px;overflow-wrap:break-word}
h1{font-size:28px;line-height:1.2;margin:0}
h2{font-size:19px;margin:36px 0 14px;padding-bottom:6px;border-bottom:1px solid #dde3ea}
p,li{max-width:52em}
.subtitle{color:#5b6775;margin:4px 0 18px;max-width:none}
.callout{border-left:4px solid #7b8794;background:#f2f5f8;padding:10px 14px;margin:10px 0;border-radius:0 6px 6px 0;
  white-space:pre-line}
.good{border-color:#1f8a5b;background:#eaf7f0}
.warning{border-color:#d48a00;background:#fff6e2}
.bad{border-color:#c9372c;background:#fdeeed}
.headlines{display:flex;flex-wrap:wrap;gap:12px;margin:18px 0}
.headlines div{flex:1 1 130px;border:1px solid #dde3ea;border-radius:8px;padding:10px 14px}
.headlines b{display:block;font-size:22px;font-weight:600;line-height:1.35;white-space:nowrap}
.headlines span{display:block;color:#5b6775;font-size:13px}
.figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));gap:18px 24px;margin:14px 0}
figure{margin:0}
figure:only-child{grid-column:1/-1}
figure svg,figure img{display:block;max-width:100%;height:auto}
.picture{margin:18px 0;text-align:center}
.picture img{margin:0 auto}
figcaption{color:#5b6775;font-size:13px;margin-top:4px}
.scroll{overflow-x:auto;margin:14px 0}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{text-align:left;padding:5px 20px 5px 0;border-bottom:1px solid #e8ecf1;vertical-align:top}
th{color:#5b6775;font-weight:600}
.number{text-align:right;white-space:nowrap}
dl{columns:2 420px;column-gap:40px;margin:14px 0;font-size:14px}
dl div{display:flex;gap:16px;padding:5px 0;border-bottom:1px solid #e8ecf1;break-inside:avoid}
dt{flex:0 0 150px;color:#5b6775;min-width:0}
dd{margin:0;min-width:0}
summary{cursor:pointer;color:#5b6775}
pre{background:#f2f5f8;padding:12px 14px;border-radius:6px;overflow-x:auto;font-size:13px}
)";

std::string base64(std::string_view bytes) {
  constexpr const char* kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i)
      bits |= unsigned{static_cast<unsigned char>(group[i])} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? kDigits[(bits >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

std::string element(std::string_view tag, std::string_view text, std::string_view style_class = {}) {
  const std::string attribute = style_class.empty() ? "" : fmt::format(" class=\"{}\"", style_class);
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attribute, escape_markup(text));
}

std::string caption_of(std::string_view text) { return text.empty() ? "" : element("figcaption", text); }

bool holds_numbers(const std::vector<std::vector<std::string>>& rows, std::size_t column) {
  return std::all_of(rows.begin(), rows.end(), [column](const std::vector<std::string>& row) {
    return column >= row.size() || row[column].empty() || row[column].find_first_of("0123456789+-") == 0;
  });
}

}  // namespace

HtmlPage::HtmlPage(std::string_view title, std::string_view subtitle)
    : title_(title), body_(element("h1", title) + element("p", subtitle, "subtitle") + "\n") {}

void HtmlPage::heading(std::string_view text) { body_ += element("h2", text) + "\n"; }

void HtmlPage::paragraph(std::string_view text) { body_ += element("p", text) + "\n"; }

void HtmlPage::callout(Tone tone, std::string_view lead, std::string_view text) {
  constexpr const char* kClasses[] = {"neutral", "good", "warning", "bad"};
  body_ += fmt::format("<div class=\"callout {}\">{} {}</div>\n", kClasses[static_cast<int>(tone)], element("b", lead),
                       escape_markup(text));
}

void HtmlPage::headlines(const std::vector<Headline>& items) {
  body_ += "<div class=\"headlines\">";
  for (const Headline& item : items) {
    body_ += fmt::format("<div>{}{}{}</div>", element("span", item.label), element("b", item.value),
                         element("span", item.remark));
  }
  body_ += "</div>\n";
}

void HtmlPage::list(const std::vector<std::string>& items) {
  if (items.empty()) return;
  body_ += "<ul>";
  for (const std::string& item : items) body_ += element("li", item);
  body_ += "</ul>\n";
}

void HtmlPage::table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::string_view> classes(header.size());
  for (std::size_t column = 0; column < header.size(); ++column)
    classes[column] = holds_numbers(rows, column) ? "number" : "";
  const auto add_row = [&](std::string_view tag, const std::vector<std::string>& cells) {
    body_ += "<tr>";
    for (std::size_t column = 0; column < cells.size(); ++column) {
      body_ += element(tag, cells[column], column < classes.size() ? classes[column] : "");
    }
    body_ += "</tr>\n";
  };
  body_ += "<div class=\"scroll\"><table>\n";
  add_row("th", header);
  for (const auto& row : rows) add_row("td", row);
  body_ += "</table></div>\n";
}

void HtmlPage::properties(const LabelledValues& values) {
  body_ += "<dl>";
  for (const auto& [label, value] : values)
    body_ += fmt::format("<div>{}{}</div>\n", element("dt", label), element("dd", value));
  body_ += "</dl>\n";
}

void HtmlPage::figures(const std::vector<Figure>& items) {
  if (items.empty()) return;
  body_ += "<div class=\"figures\">\n";
  for (const Figure& item : items) body_ += fmt::format("<figure>{}{}</figure>\n", item.svg, caption_of(item.caption));
  body_ += "</div>\n";
}

void HtmlPage::picture(std::string_view png, std::string_view caption) {
  body_ += fmt::format("<figure class=\"picture\"><img alt=\"{}\" src=\"data:image/png;base64,{}\">{}</figure>\n",
                       escape_markup(caption), base64(png), caption_of(caption));
}

void HtmlPage::listing(std::string_view summary, std::string_view text) {
  body_ += fmt::format("<details>{}{}</details>\n", element("summary", summary), element("pre", text));
}

std::string HtmlPage::str() const {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n{}\n<style>{}</style></head>\n"
      "<body>\n{}</body></html>\n",
      element("title", title_), kStyle, body_);
}

}  // namespace lbm
