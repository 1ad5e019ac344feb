#include "graphsolve/options.hpp"

#include "solver/study/config/keys.hpp"
#include "solver/study/config/read_options.hpp"

namespace graphsolve {
namespace {

Options options_from(const std::string& yaml, const std::string& name, const Path& folder) {
  Setting root = Setting::parse(yaml, name, folder);
  complete_options(root);
  InputFiles files;
  Options options = read_options(root, ValueReader(root, files));
  if (read_memory(root) != MemoryKind::device)
    root.at("execution")
        .at("memory")
        .refuse("a Solver works in the caller's arrays; pass managed ones instead");
  return options;
}

}  // namespace

Options Options::parse(const std::string& yaml) { return options_from(yaml, "options", {}); }

Options Options::load(const std::string& path) {
  return options_from(read_file(path, largest_configuration), path, Path(path).parent_path());
}

}  // namespace graphsolve
