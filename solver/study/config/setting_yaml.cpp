// Settings from and to YAML text: the only user of yaml-cpp.

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "graphsolve/errors.hpp"
#include "solver/study/config/setting.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

using Kind = Setting::Kind;

constexpr std::string_view blanks = " \t\r\n";
constexpr int max_depth = 32;
constexpr int max_nodes = 50'000;
constexpr std::size_t max_keys = 1000;
constexpr std::size_t max_expanded_bytes = std::size_t{8} << 20U;
constexpr std::string_view dropped_tag =
    "YAML takes a '!' here for a tag, and drops it. In a formula write 'not'; put any other text in quotes";

/// Inside { }, "rtol: 0,5" reads as "rtol: 0" and a key "5" with no value. So does the end of "max(x, 5)".
bool is_cut_at_a_comma(const YAML::Node& map, const std::string& name, const YAML::Node& value) {
  return map.Style() == YAML::EmitterStyle::Flow && value.IsNull() && !name.empty() &&
         ((name.front() >= '0' && name.front() <= '9') || name.find(')') != std::string::npos);
}

/// A node's text and all after it, without its anchor. Marks count bytes only in UTF-8, from after a byte-order
/// mark.
std::string_view text_at(std::string_view yaml, const YAML::Mark& mark) {
  if (yaml.substr(0, 4).find('\0') != std::string_view::npos) return {};
  std::string_view text = without_byte_order_mark(yaml);
  text.remove_prefix(std::min<std::size_t>(mark.pos, text.size()));
  if (text.starts_with('&'))
    text.remove_prefix(std::min(text.find_first_not_of(blanks, text.find_first_of(blanks)), text.size()));
  return text;
}

class Converter {
 public:
  Converter(std::string_view yaml, const std::string& source, const Path& folder, bool numbered)
      : yaml_(yaml), source_(source), folder_(folder), numbered_(numbered) {}

  std::string place(const YAML::Mark& mark) const {
    return numbered_ ? fmt::format("{}:{}", source_, std::max(mark.line, 0) + 1) : source_;
  }

  Setting convert(const YAML::Node& node, const YAML::Mark& mark, const std::string& key, int depth) {
    Setting setting{.key = key, .place = place(mark), .folder = folder_};
    // Aliases can refer to themselves, or multiply a small file.
    bytes_ += key.size() + (node.IsScalar() ? node.Scalar().size() : 0);
    if (depth > max_depth || ++nodes_ > max_nodes || bytes_ > max_expanded_bytes) {
      throw InputError(fmt::format("{}: more than {} values, {} levels or {} bytes, with aliases expanded",
                                   setting.place, max_nodes, max_depth, max_expanded_bytes));
    }
    if (has_unknown_tag(node)) setting.refuse(std::string(dropped_tag));
    if (node.IsScalar()) {
      setting.kind = Kind::scalar;
      setting.text = node.Scalar();
    } else if (node.IsSequence()) {
      setting.kind = Kind::list;
      for (const YAML::Node& item : node) {
        setting.children.push_back(
            convert(item, item.Mark(), fmt::format("{}[{}]", key, setting.children.size()), depth + 1));
      }
    } else if (node.IsMap()) {
      setting.kind = Kind::map;
      add_entries(setting, node, depth + 1);
    }
    return setting;
  }

 private:
  /// The text must tell, because yaml-cpp gives every quoted value the tag "!", and forgets one at the very
  /// end.
  bool has_unknown_tag(const YAML::Node& node) const {
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    constexpr auto harmless =
        std::to_array<std::string_view>({"str", "int", "float", "bool", "null", "map", "seq"});
    if (node.Tag().starts_with(standard)) {
      const std::string type = node.Tag().substr(standard.size());
      return std::ranges::count(harmless, type) == 0 && !type.starts_with("python/");
    }
    return node.Tag().size() > 1 || text_at(yaml_, node.Mark()).starts_with('!');
  }

  void add_entries(Setting& map, const YAML::Node& node, int depth) {
    std::set<std::string> names;
    std::vector<Setting> merged;
    for (const auto& entry : node) {
      if (!entry.first.IsScalar()) throw InputError(place(entry.first.Mark()) + ": a key must be a plain word");
      const std::string& name = entry.first.Scalar();
      Setting child =
          convert(entry.second, entry.first.Mark(), map.key.empty() ? name : map.key + '.' + name, depth);
      child.name = name;
      if (is_cut_at_a_comma(node, name, entry.second))
        child.refuse(
            "a comma ends a value inside { }; decimals are written with a point, and a formula that has commas "
            "needs quotes");
      if (names.size() == max_keys) child.refuse(fmt::format("a map may have at most {} keys", max_keys));
      if (!names.insert(name).second) child.refuse("this key is repeated");
      if (name != "<<") {
        map.children.push_back(std::move(child));
      } else {
        merged = child.is_list() ? child.children : std::vector{child};
      }
    }
    merge_into(map, merged);
  }

  static void merge_into(Setting& map, const std::vector<Setting>& merged) {
    std::set<std::string> names;
    for (const Setting& child : map.children) names.insert(child.name);
    for (const Setting& defaults : merged) {
      if (!defaults.is_map()) defaults.refuse("only a map can be merged");
      for (const Setting& child : defaults.children) {
        if (names.insert(child.name).second) map.set(child.name, child);
        if (names.size() > max_keys) child.refuse(fmt::format("a map may have at most {} keys", max_keys));
      }
    }
  }

  std::string_view yaml_;
  const std::string& source_;
  const Path& folder_;
  bool numbered_;
  int nodes_ = 0;
  std::size_t bytes_ = 0;
};

/// YAML::Load ignores a second document, and YAML::LoadAll never returns from a stray comma. This pass
/// also stops at too many values, before a tree of them fills memory, and at too many levels, with which
/// yaml-cpp 0.6 would overflow the stack.
class FirstPass final : YAML::EventHandler {
 public:
  std::optional<YAML::Mark> find_second_document(const std::string& yaml) {
    std::istringstream stream(yaml);
    YAML::Parser parser(stream);
    const bool has_second = parser.HandleNextDocument(*this) && parser.HandleNextDocument(*this);
    const YAML::Mark second = start_;
    // A closing "---" with nothing after it is harmless.
    const bool matters = has_second && (has_content_ || parser.HandleNextDocument(*this));
    return matters ? std::optional(second) : std::nullopt;
  }

  /// yaml-cpp lets the end of the text close a quote, unless that comes in the middle of a line.
  static std::optional<YAML::Mark> find_open_quote(const std::string& yaml) {
    FirstPass pass;
    pass.yaml_ = yaml;
    pass.complaint_about(yaml + '\n');
    if (pass.swallowing_) return pass.swallowing_;
    const bool is_open = FirstPass().complaint_about(yaml + "##") == YAML::ErrorMsg::EOF_IN_SCALAR;
    return is_open ? std::optional(pass.last_scalar_) : std::nullopt;
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  /// A quote that a later line happens to close. No formula or name has a key or a comment in it.
  bool runs_into_other_entries(Mark mark, Text value) const {
    if (value.find(": ") == std::string::npos && value.find(" #") == std::string::npos) return false;
    const std::string_view text = text_at(yaml_, mark);
    return (text.starts_with('"') || text.starts_with('\'')) && text.find(text.front(), 1) > text.find('\n');
  }

  std::string complaint_about(const std::string& yaml) {
    try {
      find_second_document(yaml);
      return {};
    } catch (const YAML::ParserException& error) {
      return error.msg;
    }
  }

  void OnDocumentStart(Mark mark) override {
    start_ = mark;
    has_content_ = false;
  }
  // NOLINTBEGIN(readability-named-parameter)
  void OnScalar(Mark mark, Text, YAML::anchor_t, Text value) override {
    if (!swallowing_ && runs_into_other_entries(mark, value)) swallowing_ = mark;
    has_content_ = true;
    last_scalar_ = mark;
    count(mark);
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark mark, YAML::anchor_t) override { count(mark); }
  void OnAlias(Mark mark, YAML::anchor_t) override { count(mark); }
  void OnSequenceStart(Mark mark, Text, YAML::anchor_t, Style) override { descend(mark); }
  void OnSequenceEnd() override { --depth_; }
  void OnMapStart(Mark mark, Text, YAML::anchor_t, Style) override { descend(mark); }
  void OnMapEnd() override { --depth_; }
  // NOLINTEND(readability-named-parameter)

  void count(Mark mark) {
    if (++nodes_ > max_nodes)
      throw YAML::ParserException(mark, fmt::format("more than {} keys and values", max_nodes));
  }

  void descend(Mark mark) {
    count(mark);
    if (depth_++ > max_depth) throw YAML::ParserException(mark, fmt::format("more than {} levels", max_depth));
  }

  int nodes_ = 0;
  int depth_ = 0;
  std::string_view yaml_;
  std::optional<YAML::Mark> swallowing_;
  YAML::Mark start_, last_scalar_;
  bool has_content_ = false;
};

/// yaml-cpp reads a line indented by a tab in ways that end in a baffling message, or none.
void refuse_tab_indentation(std::string_view yaml, const std::string& source) {
  bool has_begun = false;
  for (int line = 1; !yaml.empty(); ++line) {
    const std::string_view text = yaml.substr(0, yaml.find('\n'));
    const std::size_t first = text.find_first_not_of(" \t\r");
    const bool has_content = first != std::string_view::npos && text[first] != '#' && !text.starts_with("---");
    // Indentation means nothing if the whole text is in brackets, as JSON is.
    if (has_content && !std::exchange(has_begun, true) && text[first] == '{') return;
    if (has_content && text.find('\t') < first) {
      throw InputError(fmt::format("{}:{}: this line is indented with a tab; YAML needs spaces", source, line));
    }
    yaml.remove_prefix(std::min(yaml.size(), text.size() + 1));
  }
}

void emit(YAML::Emitter& out, const Setting& setting) {
  if (setting.is_map()) {
    if (setting.children.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const Setting& child : setting.children) {
      out << YAML::Key << child.name << YAML::Value;
      emit(out, child);
    }
    out << YAML::EndMap;
  } else if (setting.is_list()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Setting& child : setting.children) emit(out, child);
    out << YAML::EndSeq;
  } else if (setting.kind == Kind::scalar) {
    out << setting.text;
  } else {
    out << YAML::Null;
  }
}

}  // namespace

Setting Setting::parse(const std::string& yaml, const std::string& source, const Path& folder, bool numbered) {
  if (yaml.size() > largest_configuration)
    throw InputError(fmt::format("{}: more than the {} bytes allowed", source, largest_configuration));
  // yaml-cpp scans all open brackets before it looks at their depth.
  if (std::ranges::count(yaml, '[') + std::ranges::count(yaml, '{') > max_nodes)
    throw InputError(fmt::format("{}: more than {} lists and maps", source, max_nodes));
  if (numbered) refuse_tab_indentation(without_byte_order_mark(yaml), source);
  Converter converter(yaml, source, folder, numbered);
  // yaml-cpp 0.6 reads past the end of a text that is nothing but a tag.
  if (yaml.starts_with('!') && yaml.find_first_of(blanks) == std::string::npos)
    throw InputError(fmt::format("{}: {}", converter.place({}), dropped_tag));
  try {
    if (const auto quote = FirstPass::find_open_quote(yaml))
      throw InputError(converter.place(*quote) + ": a quote begins here, and is not closed");
    if (const auto extra = FirstPass().find_second_document(yaml)) {
      throw InputError(converter.place(*extra) + ": unexpected text after the end of the YAML document");
    }
    const YAML::Node root = YAML::Load(yaml);
    return converter.convert(root, root.Mark(), "", 0);
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}: not valid YAML: {}", converter.place(error.mark), error.msg));
  }
}

std::string Setting::to_yaml() const {
  YAML::Emitter out;
  emit(out, *this);
  return std::string(out.c_str()) + '\n';
}

std::string Setting::to_inline_yaml() const {
  if (kind == Kind::scalar) return text;
  YAML::Emitter out;
  out.SetMapFormat(YAML::Flow);
  emit(out, *this);
  return out.c_str();
}

}  // namespace graphsolve
