#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lbm/results.hpp"

namespace lbm {

enum class Tone { neutral, good, warning, bad };

struct Headline {
  std::string label;
  std::string value;
  std::string remark{};
};

struct Figure {
  std::string svg;  ///< from to_svg(), or drawn by the caller, who escapes its text
  std::string caption{};
};

/// A page that needs no other file. All text is escaped.
class HtmlPage {
 public:
  explicit HtmlPage(std::string_view title, std::string_view subtitle = {});

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// A coloured box that starts with `lead` in bold.
  void callout(Tone tone, std::string_view lead, std::string_view text);
  void headlines(const std::vector<Headline>& items);
  void list(const std::vector<std::string>& items);
  /// Columns of numbers are aligned to the right.
  void table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows);
  void properties(const LabelledValues& values);
  /// Side by side, as far as the window allows.
  void figures(const std::vector<Figure>& items);
  void picture(std::string_view png, std::string_view caption);
  /// Preformatted text, folded away under `summary`.
  void listing(std::string_view summary, std::string_view text);

  std::string str() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace lbm
