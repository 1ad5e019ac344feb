#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "graphsolve/errors.hpp"

namespace graphsolve::testing {

inline ::testing::AssertionResult mentions(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return ::testing::AssertionFailure() << "no '" << part << "' in: " << text;
  }
  return ::testing::AssertionSuccess();
}

/// Whether `action` throws an E whose message holds all the parts.
template <class E = InputError, class Action>
::testing::AssertionResult refuses(const Action& action, std::initializer_list<std::string> parts) {
  try {
    action();
  } catch (const E& error) {
    return mentions(error.what(), parts);
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace graphsolve::testing
