# Names all libraries that are missing or too old at once, where each search for one would stop at the first.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(FATAL_ERROR "GraphSolve needs GCC 11 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Load a newer one, or use environment.yml.")
endif()

# Each has a header or a CMake package, its oldest version, a Debian package and a conda-forge package.
set(requirements yaml-cpp/yaml.h:0.6.3:libyaml-cpp-dev:yaml-cpp zlib.h:1.2.11:zlib1g-dev:zlib zip.h:1.7:libzip-dev:libzip)
# A parent project or a variable such as fmt_DIR may give these, wherever their headers are.
set(packages fmt:8.1:libfmt-dev:fmt Eigen3:3.4:libeigen3-dev:eigen nlohmann_json:3.10.5:nlohmann-json3-dev:nlohmann_json)
if(GRAPHSOLVE_APPS OR GRAPHSOLVE_TESTS)
  list(APPEND packages CLI11:2.1:libcli11-dev:cli11)
endif()

# Sets `version` from the pkg-config file that was installed with these headers, if there is one.
function(graphsolve_version_beside include_folder name)
  find_file(file ${name}.pc PATHS ${include_folder}/.. NO_DEFAULT_PATH NO_CACHE
            PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE}/pkgconfig lib64/pkgconfig lib/pkgconfig share/pkgconfig)
  if(file)
    file(STRINGS ${file} line REGEX "^Version:")
    string(REGEX MATCH "[0-9][0-9.]*" number "${line}")
    set(version ${number} PARENT_SCOPE)
  endif()
endfunction()

set(missing_in_debian)
set(missing_in_conda)
set(too_old)
foreach(requirement IN LISTS requirements packages)
  string(REPLACE ":" ";" names ${requirement})
  list(POP_FRONT names sought oldest debian conda)
  set(version)
  if(requirement IN_LIST packages)
    find_package(${sought} QUIET)
    set(found ${${sought}_FOUND})
    set(version ${${sought}_VERSION})
  else()
    unset(found)
    find_path(found ${sought} NO_CACHE HINTS ${GRAPHSOLVE_YAML_INCLUDE_DIR} ${GRAPHSOLVE_ZIP_INCLUDE_DIR}
              ${ZLIB_INCLUDE_DIR} ${ZLIB_ROOT}/include)
    graphsolve_version_beside(${found} ${conda})
  endif()
  if(NOT found)
    string(APPEND missing_in_debian " ${debian}")
    string(APPEND missing_in_conda " ${conda}")
  elseif(version AND version VERSION_LESS oldest)
    string(APPEND too_old "  ${conda} ${oldest} or later, and found ${version}\n")
  endif()
endforeach()
if(missing_in_debian)
  message(SEND_ERROR "GraphSolve needs libraries that were not found. Install them with one of:\n"
                     "  apt-get install${missing_in_debian}\n  conda install -c conda-forge${missing_in_conda}")
endif()
if(too_old)
  message(SEND_ERROR "GraphSolve needs\n${too_old}Put newer ones in CMAKE_PREFIX_PATH, or use environment.yml, and "
                     "configure an empty build folder.")
endif()
if(missing_in_debian OR too_old)
  message(FATAL_ERROR "docs/building.md lists what GraphSolve needs.")
endif()
