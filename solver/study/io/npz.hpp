#pragma once

#include "solver/study/io/npy.hpp"
#include "solver/study/io/zip.hpp"

namespace graphsolve {

/// NumPy's archive of named arrays. Its errors name the file.
class Npz {
 public:
  Npz() = default;
  Npz(std::string_view bytes, std::string file, std::size_t most_bytes);

  bool has(const std::string& name) const { return members_.contains(name + ".npy"); }
  NpyArray array(const std::string& name) const;
  /// A string of ASCII.
  std::string text(const std::string& name) const;
  /// A single finite number.
  double number(const std::string& name) const;
  /// An array of whole numbers within these bounds.
  std::vector<Count> integers(const std::string& name, Count lowest, Count highest) const;
  /// The only one, or the one named `solution`.
  NpyArray main_array() const;

  void add(const std::string& name, const Shape& shape, std::span<const double> values);
  void add(const std::string& name, double number) { add(name, {}, {&number, 1}); }
  std::string to_bytes() const { return zip_up(members_); }

  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  const std::string& member(const std::string& name) const;
  std::string describe_contents() const;

  std::string file_;
  ZipMembers members_;
};

}  // namespace graphsolve
