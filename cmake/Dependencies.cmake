find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# By name, because the CMake target of yaml-cpp differs between its versions.
find_path(GRAPHSOLVE_YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)
find_library(GRAPHSOLVE_YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)
add_library(graphsolve_yaml UNKNOWN IMPORTED)
set_target_properties(graphsolve_yaml PROPERTIES IMPORTED_LOCATION ${GRAPHSOLVE_YAML_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${GRAPHSOLVE_YAML_INCLUDE_DIR})
