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

  /// It returns null if the library or the function is missing.
  template <class Function>
  Function* find(const char* function) const {
    return reinterpret_cast<Function*>(address_of(function));
  }

  /// It throws MachineError if the function is missing.
  template <class Function>
  Function* require(const char* function) const {
    auto* found = find<Function>(function);
    if (found == nullptr) refuse_missing(function);
    return found;
  }

  /// It throws MachineError unless the status is zero.
  static void check(const char* function, int status);

 private:
  void* address_of(const char* function) const;
  [[noreturn]] void refuse_missing(const char* function) const;

  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace graphsolve

/// Calls a function that returns zero for success. Each place in the source looks it up once.
#define GS_CALL_AS(Signature, library, function, ...)                   \
  ::graphsolve::SharedLibrary::check(#function, [] {                    \
    static auto* const found = (library).require<Signature>(#function); \
    return found;                                                       \
  }()(__VA_ARGS__))

/// This form takes the signature from the function's declaration, which must not be overloaded.
#define GS_CALL(library, function, ...) GS_CALL_AS(decltype(function), library, function, __VA_ARGS__)
