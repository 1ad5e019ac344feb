#pragma once

#include <functional>
#include <memory>
#include <string>

namespace graphsolve {

/// Lends a library's handle for the current context, and makes one only if none of this kind is free. Handles
/// are never destroyed: that synchronises the device, which would break other threads' captures.
std::shared_ptr<void> borrow_handle(const std::string& kind, const std::function<void*()>& create);

}  // namespace graphsolve
