#include "solver/study/config/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "graphsolve/errors.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {

const Setting* Setting::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Setting::name);
  return is_map() && found != children.end() ? &*found : nullptr;
}

Setting* Setting::find(std::string_view child) {
  return const_cast<Setting*>(std::as_const(*this).find(child));
}

const Setting& Setting::at(std::string_view child) const {
  const Setting* found = find(child);
  if (found == nullptr) refuse(fmt::format("the key '{}' is required", child));
  return *found;
}

Setting& Setting::set(const std::string& child, Setting value) {
  if (!is_map()) children.clear();
  kind = Kind::map;
  value.rename(child, key.empty() ? child : key + '.' + child);
  if (Setting* existing = find(child)) return *existing = std::move(value);
  return children.emplace_back(std::move(value));
}

void Setting::set_dotted(std::string_view dotted_key, Setting value) {
  // The keys of a sweep have dots of their own.
  const std::size_t dot = key == "sweep" ? std::string_view::npos : dotted_key.find('.');
  const std::string first(dotted_key.substr(0, dot));
  Setting* child = find(first);
  if (child == nullptr && value.kind == Kind::empty) return;
  if (dot != std::string_view::npos) {
    if (child == nullptr) child = &set(first, {.place = value.place});
    child->set_dotted(dotted_key.substr(dot + 1), std::move(value));
  } else if (value.kind == Kind::empty) {
    children.erase(children.begin() + (child - children.data()));
  } else {
    set(first, std::move(value));
  }
}

void Setting::require_keys(std::span<const std::string_view> allowed) const {
  if (!is_map() && kind != Kind::empty)
    refuse(fmt::format("expected 'key: value' entries (allowed: {})", fmt::join(allowed, ", ")));
  for (const Setting& child : children) {
    if (std::ranges::count(allowed, child.name) == 0)
      child.refuse("unknown key" + suggestion(child.name, allowed));
  }
}

bool Setting::mentions(std::string_view word) const {
  const auto is_letter = [&](std::size_t at) { return at < text.size() && is_name_character(text[at]); };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + word.size())) return true;
  }
  return std::ranges::any_of(children, [&](const Setting& child) { return child.mentions(word); });
}

Path Setting::path() const {
  if (text.empty()) refuse("expected a file name");
  try {
    return with_home_expanded(text);
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

std::string Setting::origin() const { return key.empty() ? place : place + ": " + key; }

void Setting::refuse(const std::string& problem) const { throw InputError(origin() + ": " + problem); }

void Setting::rename(const std::string& new_name, const std::string& new_key) {
  name = new_name;
  key = new_key;
  for (std::size_t n = 0; n < children.size(); ++n) {
    Setting& child = children[n];
    child.rename(child.name, is_map() ? fmt::format("{}.{}", key, child.name) : fmt::format("{}[{}]", key, n));
  }
}

}  // namespace graphsolve
