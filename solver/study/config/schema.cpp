#include "solver/study/config/schema.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "solver/study/config/keys.hpp"

namespace graphsolve {
namespace {

using Json = nlohmann::ordered_json;
using Words = std::span<const std::string_view>;

Json any_of(std::initializer_list<Json> forms) { return {{"anyOf", Json(forms)}}; }
Json text_matching(const std::string& pattern) { return {{"type", "string"}, {"pattern", pattern}}; }
Json defined(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json field() { return any_of({defined("formula"), defined("field_from_file")}); }
Json typed(const char* type, const char* other) { return {{"type", Json::array({type, other})}}; }

/// A pattern for any of the words, in any letter case.
std::string any_case(Words words) {
  std::string pattern;
  for (const std::string_view word : words) {
    if (!pattern.empty()) pattern += '|';
    for (const char c : word)
      pattern += std::islower(c) != 0 ? fmt::format("[{}{:c}]", c, std::toupper(c)) : fmt::format("[{}]", c);
  }
  return '(' + pattern + ')';
}

/// Editors complete from the list; the pattern lets other letter cases pass.
Json one_of(Words words) { return any_of({{{"enum", words}}, text_matching('^' + any_case(words) + '$')}); }

Json map_of(const Json& properties, const Json& required = Json::array()) {
  Json map{{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
  if (!required.empty()) map["required"] = required;
  return map;
}

Json condition() {
  Json robin;
  for (const std::string_view key : robin_keys) robin[std::string(key)] = field();
  Json kinds = map_of(Json::object());
  for (const std::string_view& name : condition_names) {
    kinds["patternProperties"]['^' + any_case({&name, 1}) + '$'] = kinds["properties"][std::string(name)] =
        name == "robin" ? map_of(robin, Json::array({"a", "b"})) : field();
  }
  kinds["minProperties"] = kinds["maxProperties"] = 1;
  return any_of({one_of(std::to_array<std::string_view>({"periodic"})), kinds});
}

Json schema_of(const Key& key);

Json section(std::string_view path) {
  Json properties;
  for (const Key& key : all_keys()) {
    if (key.section() == path) properties[std::string(key.name())] = schema_of(key);
  }
  Json map = map_of(properties);
  map.update(typed("object", "null"));
  return map;
}

Json required_keys(std::string_view path) {
  Json rules = Json::object();
  for (const Key& key : all_keys()) {
    if (key.section() != path) continue;
    if (key.is_required()) rules["required"].push_back(key.name());
    if (const Json inner = required_keys(key.path); !inner.empty())
      rules["properties"][std::string(key.name())] = inner;
  }
  return rules;
}

Json sweep() {
  Json properties;
  for (const Key& key : all_keys()) {
    if (std::ranges::count(swept_sections, key.path.substr(0, key.path.find('.'))) != 0)
      properties[std::string(key.path)] = {{"type", "array"}, {"minItems", 1}, {"items", schema_of(key)}};
  }
  Json map = map_of(properties);
  map.update(typed("object", "null"));
  // Parameters have the user's names, and a sweep may reach inside a field or a boundary condition.
  map["patternProperties"][R"(^parameters\.|\.file$|^problem\.boundary\.\w+\.)"] = {{"type", "array"},
                                                                                    {"minItems", 1}};
  return map;
}

Json one_value(const Key& key) {
  // Text stands for a formula of the parameters.
  Json count = typed("integer", "string");
  count.update({{"minimum", key.lowest}, {"maximum", key.highest}});
  switch (key.type) {
    case ValueType::section:
      return section(key.path);
    case ValueType::word:
      return one_of(key.words);
    case ValueType::number:
      return typed("number", "string");
    case ValueType::count:
      return count;
    case ValueType::count_or_auto:
      return any_of({{{"const", "auto"}}, count});
    case ValueType::field:
      return field();
    case ValueType::file:
      return typed("string", "number");
    case ValueType::yes_or_no:
      return any_of({{{"type", "boolean"}}, text_matching('^' + any_case(key.words) + '$')});
    case ValueType::word_or_section:
      return any_of({one_of(key.words), section(key.path)});
    case ValueType::device:
      return any_of(
          {one_of(key.words.first(key.words.size() - 1)), text_matching("^[gG][pP][uU]:[+]?[0-9]+$")});
    case ValueType::condition:
      return any_of({defined("condition")});
    case ValueType::solution_file:
      return text_matching(any_case(key.words) + '$');
    case ValueType::parameters: {
      Json map = typed("object", "null");
      map["propertyNames"] = text_matching("^[A-Za-z_][A-Za-z0-9_]*$");
      map["additionalProperties"] = defined("formula");
      return map;
    }
    case ValueType::sweep:
      return sweep();
  }
  return {};
}

Json schema_of(const Key& key) {
  Json schema{{"description", key.help}};
  const Json value = one_value(key);
  if (key.most_items == 1) {
    schema.update(value);
  } else {
    schema.update(any_of({value, {{"type", "array"}, {"items", value}, {"maxItems", key.most_items}}}));
  }
  if (key.has_default() && !key.fallback.starts_with('{')) {
    const Json parsed = Json::parse(key.fallback, nullptr, false);
    schema["default"] = parsed.is_discarded() ? Json(key.fallback) : parsed;
  }
  return schema;
}

}  // namespace

std::string configuration_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "GraphSolve configuration"}};
  schema.update(section(""));
  schema["type"] = "object";
  // A sweep can supply a required key.
  schema["if"] = {{"required", Json::array({"sweep"})}};
  schema["else"] = required_keys("");
  schema["definitions"] = {{"formula", typed("number", "string")},
                           {"field_from_file", map_of({{"file", {{"type", "string"}}}}, Json::array({"file"}))},
                           {"condition", condition()}};
  return schema.dump(2) + '\n';
}

}  // namespace graphsolve
