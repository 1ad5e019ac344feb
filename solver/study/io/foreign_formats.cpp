#include "solver/study/io/foreign_formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphsolve/errors.hpp"
#include "solver/study/io/line_reader.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

struct Format {
  std::string_view name;
  /// The first bytes of such a file, or empty if the format has none.
  std::string_view magic;
  /// Each extension stands between spaces.
  std::string_view extensions;
  std::string_view conversion;
};

constexpr std::string_view by_h5py = "read it with h5py, and write it with scipy.sparse.save_npz or numpy.save";

constexpr auto formats =
    std::to_array<Format>({{"a MATLAB file of version 7.3, which is HDF5", "MATLAB 7.3", "", by_h5py},
                           {"a MATLAB file", "MATLAB 5.0", " .mat ",
                            "read it with scipy.io.loadmat, and write it with scipy.io.mmwrite"},
                           {"an HDF5 file", "\x89HDF", " .h5 .hdf5 .hdf ", by_h5py},
                           {"a Harwell-Boeing file", "", " .rua .rsa .rra .rza .pua .psa .cua .csa .hb ",
                            "read it with scipy.io.hb_read, and write it with scipy.io.mmwrite"},
                           {"a Rutherford-Boeing file", "", " .rb ",
                            "convert it to Matrix Market with SuiteSparse's RBio; its collection has every "
                            "matrix in that format too"},
                           {"an Excel file", "\xD0\xCF\x11\xE0", " .xls ", "save it as CSV"},
                           {"a tar archive", "", " .tar .tgz ", "unpack it, and name the file inside"},
                           {"packed with bzip2", "BZh", "", "unpack it, or pack it with gzip"},
                           {"packed with xz", "\xFD\x37zXZ", "", "unpack it, or pack it with gzip"}});

}  // namespace

void refuse_foreign_format(const Path& path, std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 512);
  // The parser's own message is the better one for these.
  if (lower_case(start).find("%matrixmarket") != std::string::npos || is_utf16(start)) return;
  const auto* format = std::ranges::find_if(
      formats, [&](const Format& one) { return !one.magic.empty() && start.starts_with(one.magic); });
  if (format == formats.end()) {
    const std::string extension = ' ' + unpacked_extension_of(path) + ' ';
    format = std::ranges::find_if(
        formats, [&](const Format& one) { return one.extensions.find(extension) != std::string_view::npos; });
  }
  if (format != formats.end())
    throw InputError(fmt::format("{} seems to be {}; {}", path.string(), format->name, format->conversion));
  if (start.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{} is binary, but not .npy, .npz or PETSc's format; convert it to one of those, or to Matrix Market",
        path.string()));
  }
}

}  // namespace graphsolve
