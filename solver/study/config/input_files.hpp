#pragma once

#include <map>
#include <typeindex>

#include "solver/study/config/config.hpp"
#include "solver/study/config/setting.hpp"
#include "solver/study/io/array_files.hpp"

namespace graphsolve {

/// Reads the files that settings name. Each key's last file is kept, so that a sweep does not read it again.
class InputFiles {
 public:
  std::shared_ptr<const InspectedMatrix> matrix(const Setting& file);
  SharedVector vectors(const Setting& file, std::optional<Count> size);
  OwnRows vectors(const Setting& file, const ArrayPart& rows);
  std::shared_ptr<const NumberTable> table(const Setting& file);
  SharedVector field(const Setting& file, const FieldShape& shape);
  /// Reads what a file holds beside the field, which has been read already.
  std::shared_ptr<const Checkpoint> checkpoint(const Setting& file, const Grid& root);

  /// From now on fields and vectors are read for one of so many ranks.
  void read_for(int rank, int ranks) {
    *this = {};
    rank_ = rank;
    ranks_ = ranks;
  }
  /// A process that is alone has no box.
  std::optional<CellBox> own_box(const Grid& grid) const {
    return ranks_ != 0 ? std::optional(Partition::split(grid.cells, ranks_, rank_).own()) : std::nullopt;
  }
  /// A rank gets whole blocks of rows, with about as many entries as the others. A process that is alone gets
  /// all rows.
  ArrayPart own_rows(const SparseMatrix& a, Count block) const;
  bool is_shared() const { return ranks_ != 0; }

  /// Every file read so far, with the key that named it.
  const PathsWithKeys& keys_by_path() const { return keys_by_path_; }

  /// A line for each file that one of several ranks has read.
  std::string checksums() const;

 private:
  struct Kept {
    Path path;
    std::vector<Count> shape;
    std::shared_ptr<const void> content;
  };

  template <class T, class Read>
  std::shared_ptr<const T> load(const Setting& file, const std::vector<Count>& shape, const Read& read);
  void note_checksum(const Setting& file, std::size_t checksum);

  std::map<std::pair<std::string, std::type_index>, Kept> kept_;
  PathsWithKeys keys_by_path_;
  std::set<std::string> checksums_;
  int rank_ = 0;
  int ranks_ = 0;
};

}  // namespace graphsolve
