#include "solver/krylov/status_names.hpp"

namespace graphsolve {

std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

}  // namespace graphsolve
