#pragma once

#include <string_view>

#include "solver/study/io/files.hpp"

namespace graphsolve {

/// A file's bytes, of which only those that are looked at are read.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  /// There are no bytes if the file cannot be mapped, as a pipe cannot.
  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace graphsolve
