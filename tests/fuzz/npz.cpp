#include <sstream>

#include "solver/study/io/checkpoint.hpp"
#include "solver/study/io/scipy_matrix.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

namespace {

/// Checksums would stop nearly every mutation of a real archive, so the bytes also describe a sound one: its
/// layout, a byte to damage, and for each array its count of axes, its shape and its values.
std::string archive_from(std::string_view bytes) {
  const auto next = [&] {
    if (bytes.empty()) return 0;
    const int value = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    return value;
  };
  constexpr std::array layouts{"csr", "csc", "coo", "bsr", "dia"};
  std::ostringstream empty;
  write_npy(empty, {0}, {});
  ZipMembers members{{"format.npy", empty.str() + layouts.at(next() % layouts.size())}};
  const int damaged = next();
  for (const std::string name : {"shape", "data", "indices", "indptr", "row", "col", "offsets", "levels",
                                 "corners", "leaves", "t", "steps", "start", "rate", "solution"}) {
    Shape shape(next() % 4);
    std::size_t count = 1;
    for (Count& length : shape) count *= length = next() % 9;
    std::vector<double> values(count);
    for (double& value : values) value = (next() + 2) % 8 - 2;
    std::ostringstream array;
    write_npy(array, shape, values);
    members[name + ".npy"] = array.str();
  }
  std::string archive = zip_up(members);
  {
    const ZipReader reader(archive, archive.size());
    for (const auto& [name, content] : members)
      testing::require(reader.read(reader.files().at(name)) == content);
  }
  if (damaged >= 128) archive.at(archive.size() - 1 - damaged % 128) ^= 1;
  return archive;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t most_bytes = 1 << 20;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::string archive = is_zip(bytes) ? std::string(bytes) : archive_from(bytes);
  testing::feed(data, size, [&](std::string_view /*bytes*/) {
    testing::require_inside(parse_scipy_matrix({archive, "fuzz", most_bytes}));
  });
  testing::feed(data, size, [&](std::string_view /*bytes*/) {
    if (const auto array = Npz(archive, "fuzz", most_bytes).open_main_array(false)) array->whole();
  });
  return testing::feed(data, size, [&](std::string_view /*bytes*/) {
    const Checkpoint saved = parse_checkpoint({archive, "fuzz", most_bytes}, Grid{1, {8}});
    testing::require(saved.leaves.values.size() == 8 * saved.leaves.patches.size());
  });
}
