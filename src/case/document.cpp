#include "case/document.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "case/limits.hpp"
#include "case/text.hpp"

namespace lbm::reader {
namespace {

using Kind = Node::Kind;

/// Builds the tree from the parser's events. yaml-cpp's own tree hides repeated keys and expands aliases.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view yaml, std::string source, std::string root_path)
      : text_(plain_lines(yaml)), lines_(split(text_, '\n')), source_(std::move(source)), path_(std::move(root_path)) {}

  Node build() {
    if (text_.size() > kMaxCaseBytes) {
      throw InputError(fmt::format("{}: is larger than the limit of {} bytes", source_, kMaxCaseBytes));
    }
    refuse_tabs();
    std::istringstream stream(text_);
    try {
      YAML::Parser parser(stream);
      // The second call only looks for more text. A loop would never end after a stray comma.
      if (parser.HandleNextDocument(*this)) parser.HandleNextDocument(*this);
    } catch (const YAML::Exception& error) {
      refuse_no_break_spaces();
      fail(error.mark.line, fmt::format("not valid YAML: {}; check the indentation, brackets and quotes up to here",
                                        is_printable_utf8(error.msg) ? error.msg : shown(error.msg)));
    }
    return std::move(root_);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!std::exchange(started_, true)) return;
    fail(mark.line, "more text follows the end of the case; remove a stray \"---\" or comma, or check the indentation");
  }
  void OnDocumentEnd() override {}
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    fail(mark.line, "aliases (*name) are not supported; write the value out");
  }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override { finish(begin(Kind::null, mark, "?")); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                const std::string& value) override {
    if (tag == "!") refuse_open_quote(mark);
    if (expects_key()) return take_key(mark, value);
    Node node = begin(Kind::scalar, mark, tag);
    node.text = trimmed(value);
    finish(std::move(node));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    open(begin(Kind::list, mark, tag));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    open(begin(Kind::map, mark, tag));
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct OpenNode {
    Node node;
    std::map<std::string, int> line_of_key;
    std::optional<std::string> key;  ///< that awaits its value
  };

  /// Lines count from 0, as in yaml-cpp's marks. The value of a --set has a path, and no lines.
  std::string place_of(int line) const { return path_.empty() ? fmt::format("{}:{}", source_, line + 1) : source_; }

  [[noreturn]] void fail(int line, const std::string& problem) const {
    throw InputError(fmt::format("{}: {}", place_of(line), problem));
  }

  void refuse_tabs() const {
    if (trimmed(text_).starts_with('{')) return;  // JSON, where indentation means nothing
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const std::string_view content = trimmed(lines_[i]);
      if (content.empty() || content.starts_with('#')) continue;
      if (lines_[i].find('\t') < lines_[i].find_first_not_of(" \t")) {
        fail(static_cast<int>(i), "a tab indents this line; YAML needs spaces");
      }
    }
  }

  /// Text copied from a web page has them, and they cannot be seen.
  void refuse_no_break_spaces() const {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (lines_[i].find("\u00a0") < lines_[i].find('#')) {
        fail(static_cast<int>(i), "this line has a no-break space; retype its spaces");
      }
    }
  }

  /// yaml-cpp lets an unclosed quote swallow the rest of the file.
  void refuse_open_quote(const YAML::Mark& mark) const {
    if (static_cast<std::size_t>(mark.line) >= lines_.size()) return;
    const std::string_view line = lines_[static_cast<std::size_t>(mark.line)];
    const auto start = static_cast<std::size_t>(mark.column);
    if (start < line.size() && (line[start] == '"' || line[start] == '\'') &&
        line.find(line[start], start + 1) == std::string_view::npos) {
      fail(mark.line, "a quote opens here and does not close on the same line");
    }
  }

  bool expects_key() const { return !open_.empty() && open_.back().node.kind == Kind::map && !open_.back().key; }

  void take_key(const YAML::Mark& mark, const std::string& key) {
    if (key == "<<")
      fail(mark.line, "merge keys (<<) are not supported; write the values out, or vary a case with --set");
    if (key.size() > kMaxNameBytes) {
      fail(mark.line, fmt::format("the key {} is longer than the limit of {} bytes", shown(key), kMaxNameBytes));
    }
    const auto [entry, is_new] = open_.back().line_of_key.emplace(key, mark.line);
    if (!is_new) {
      fail(mark.line, fmt::format("the key {} is repeated from line {}; keep one", shown(key), entry->second + 1));
    }
    open_.back().key = key;
  }

  Node begin(Kind kind, const YAML::Mark& mark, const std::string& tag) {
    if (expects_key()) fail(mark.line, "not valid YAML: a bracket is not closed, or a key is missing");
    if (tag != "?" && tag != "!") fail(mark.line, fmt::format("the tag {} is not supported; remove it", shown(tag)));
    if (++values_ > kMaxValues) fail(mark.line, fmt::format("more values than the limit of {}", kMaxValues));
    Node node;
    node.kind = kind;
    node.path = open_.empty() ? path_ : open_.back().node.path;
    int line = mark.line;
    if (!open_.empty() && open_.back().key) {
      node.key = *std::exchange(open_.back().key, std::nullopt);
      node.path = dotted(node.path, node.key);
      line = open_.back().line_of_key[node.key];
    }
    node.place = place_of(line);
    return node;
  }

  void open(Node node) {
    if (open_.size() == kMaxNesting) {
      throw InputError(fmt::format("{}: nested deeper than the limit of {} levels", node.place, kMaxNesting));
    }
    open_.push_back({std::move(node), {}, {}});
  }

  void close() {
    Node node = std::move(open_.back().node);
    open_.pop_back();
    finish(std::move(node));
  }

  void finish(Node node) { (open_.empty() ? root_ : open_.back().node.children.emplace_back()) = std::move(node); }

  std::string text_;
  std::vector<std::string_view> lines_;
  std::string source_;
  std::string path_;
  std::vector<OpenNode> open_;
  Node root_;
  std::size_t values_ = 0;
  bool started_ = false;
};

void emit(const Node& node, YAML::Emitter& out) {
  if (node.kind == Kind::scalar) {
    out << node.text;
  } else if (node.kind == Kind::list) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Node& item : node.children) emit(item, out);
    out << YAML::EndSeq;
  } else {
    if (node.children.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const Node& child : node.children) emit(child, out << YAML::Key << child.key << YAML::Value);
    out << YAML::EndMap;
  }
}

}  // namespace

const Node* Node::find(std::string_view child) const {
  const auto found = std::find_if(children.begin(), children.end(), [&](const Node& n) { return n.key == child; });
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::section(std::string_view child) const {
  static const Node kEmpty{Kind::map, {}, {}, {}, {}, {}};
  const Node* found = find(child);
  return found != nullptr ? *found : kEmpty;
}

void Node::fail(const std::string& problem) const {
  throw InputError(fmt::format("{}: {}{}{}", place, path, path.empty() ? "" : ": ", problem));
}

Node parse_document(std::string_view yaml, const std::string& file) { return TreeBuilder(yaml, file, {}).build(); }

Node parse_value(std::string_view yaml, const std::string& place, const std::string& path) {
  return TreeBuilder(yaml, place, path).build();
}

std::string to_yaml(const Node& root) {
  YAML::Emitter out;
  emit(root, out);
  return std::string(out.c_str()) + '\n';
}

}  // namespace lbm::reader
