#pragma once

#include <string>

namespace graphsolve {

/// One of NVIDIA's libraries. It is loaded when first needed, so a program that never needs it starts sooner,
/// and without it. It stays loaded until the process ends.
class SharedLibrary {
 public:
  SharedLibrary(const char* stem, int version);

  bool is_loaded() const { return handle_ != nullptr; }
  const std::string& name() const { return name_; }

  /// Null if the library or the function is missing.
  template <class Function>
  Function* find(const char* function) const {
    return reinterpret_cast<Function*>(address_of(function));
  }

  /// For a function that returns zero for success. Throws MachineError.
  template <class Function, class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    auto* found = find<Function>(function);
    if (found == nullptr) refuse_missing(function);
    check(function, found(arguments...));
  }

 private:
  void* address_of(const char* function) const;
  [[noreturn]] void refuse_missing(const char* function) const;
  static void check(const char* function, int status);

  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace graphsolve

#define GS_CALL(library, function, ...) (library).call<decltype(function)>(#function, __VA_ARGS__)
