#pragma once

#include "solver/study/io/npy.hpp"
#include "solver/study/io/zip.hpp"

// NumPy's archive of named arrays.
namespace graphsolve {

/// An archive reads an array only when that is asked for, so the bytes must outlive it. Its errors name the
/// file.
class Npz {
 public:
  Npz(std::string_view bytes, std::string file, std::size_t most_bytes);

  bool has(const std::string& name) const { return zip_.files().contains(name + ".npy"); }
  NpyArray array(const std::string& name) const;
  /// The array must be a string of ASCII.
  std::string text(const std::string& name) const;
  /// The array must be a single finite number.
  double number(const std::string& name) const;
  /// The array must hold whole numbers within these bounds.
  std::vector<Count> integers(const std::string& name, Count lowest, Count highest) const;
  /// The main array is the only one, or the one named `solution`.
  NpyArray main_array() const;
  /// Opens the main array for reading a part, unless it is compressed. A checksum covers a whole array, so
  /// comparing it reads all of that.
  std::optional<NpyReader> open_main_array(bool compares_checksum) const;

  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  template <class Work>
  auto naming_the_file(const Work& work) const;
  std::string member(const std::string& name) const;
  std::size_t main_member() const;
  std::string describe_array(const std::string& name) const;
  std::string describe_contents() const;

  std::string file_;
  ZipReader zip_;
};

class NpzWriter {
 public:
  void add(const std::string& name, const Shape& shape, std::span<const double> values);
  void add(const std::string& name, double number) { add(name, {}, {&number, 1}); }
  std::string to_bytes() const { return zip_up(members_); }

 private:
  ZipMembers members_;
};

}  // namespace graphsolve
