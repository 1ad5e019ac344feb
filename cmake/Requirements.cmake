# Names all missing libraries at once, where each search for one would stop at the first.

# Each has a header, a Debian package and a conda-forge package.
set(requirements yaml-cpp/yaml.h:libyaml-cpp-dev:yaml-cpp zlib.h:zlib1g-dev:zlib zip.h:libzip-dev:libzip)
# A parent project or a variable such as fmt_DIR may give these, wherever their headers are.
set(packages fmt:libfmt-dev:fmt Eigen3:libeigen3-dev:eigen nlohmann_json:nlohmann-json3-dev:nlohmann_json)
if(GRAPHSOLVE_APPS OR GRAPHSOLVE_TESTS)
  list(APPEND packages CLI11:libcli11-dev:cli11)
endif()

set(missing_in_debian)
set(missing_in_conda)
foreach(requirement IN LISTS requirements packages)
  string(REPLACE ":" ";" names ${requirement})
  list(POP_FRONT names sought debian conda)
  if(requirement IN_LIST packages)
    find_package(${sought} QUIET)
    set(found ${${sought}_FOUND})
  else()
    unset(found)
    find_path(found ${sought} NO_CACHE HINTS ${GRAPHSOLVE_YAML_INCLUDE_DIR} ${GRAPHSOLVE_ZIP_INCLUDE_DIR}
              ${ZLIB_INCLUDE_DIR} ${ZLIB_ROOT}/include)
  endif()
  if(NOT found)
    string(APPEND missing_in_debian " ${debian}")
    string(APPEND missing_in_conda " ${conda}")
  endif()
endforeach()
if(missing_in_debian)
  message(FATAL_ERROR "GraphSolve needs libraries that were not found. Install them with one of:\n"
                      "  apt-get install${missing_in_debian}\n  conda install -c conda-forge${missing_in_conda}")
endif()
