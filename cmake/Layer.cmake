# Compiler settings, and the functions that declare layers and libraries.

include(CheckCXXSourceRuns)
include(GNUInstallDirs)
if(NOT CMAKE_CROSSCOMPILING)
  check_cxx_source_runs([[int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")); }]]
                        GRAPHSOLVE_HOST_HAS_AVX2)
endif()
option(GRAPHSOLVE_AVX2 "Use AVX2 and FMA instructions on the CPU" ${GRAPHSOLVE_HOST_HAS_AVX2})

set(host_warnings -Wall -Wextra)
set(cuda_warnings -Xcompiler=-Wall,-Wextra)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  # GCC 11 takes the copy of a struct for an overflow of its first member.
  list(APPEND host_warnings $<$<COMPILE_LANGUAGE:CXX>:-Wno-stringop-overflow>)
endif()
if(GRAPHSOLVE_WERROR)
  list(APPEND host_warnings -Werror)
  list(APPEND cuda_warnings -Werror=all-warnings -Xcompiler=-Werror)
endif()
set(GRAPHSOLVE_WARNINGS "$<$<COMPILE_LANGUAGE:C,CXX>:${host_warnings}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_warnings}>"
                        "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${host_warnings}>")

# No implicit contraction: results must not depend on where a compiler chose to fuse.
set(cxx_options -ffp-contract=off -fno-math-errno -Wshadow)
set(cuda_options -fmad=false --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]")
  # It names the structs that GCC 11 lays out otherwise than nvcc does, which would garble a kernel's arguments.
  list(APPEND cxx_options -Wabi=16)
  list(APPEND cuda_options -Xcompiler=-Wabi=16)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # A loop over cells vectorises only once its tests for optional arrays are hoisted, and the default limit is too
  # small for a stencil. -fno-trapping-math would do without that, but its masked loads from null are far slower.
  list(APPEND cxx_options --param=max-unswitch-insns=220)
endif()
if(GRAPHSOLVE_AVX2)
  list(APPEND cxx_options -mavx2 -mfma)
endif()
if(GRAPHSOLVE_SANITIZE)
  list(APPEND cxx_options -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# For code that sees the library's insides. Nothing here reaches users.
add_library(graphsolve_settings INTERFACE)
target_include_directories(graphsolve_settings
  INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(graphsolve_settings INTERFACE GRAPHSOLVE_CUDA=${GRAPHSOLVE_HAS_CUDA})
target_link_libraries(graphsolve_settings INTERFACE fmt::fmt $<$<BOOL:${GRAPHSOLVE_HAS_CUDA}>:CUDA::cudart_static>)
# A parent project with no build type should still get a fast solver.
target_compile_options(graphsolve_settings INTERFACE "${GRAPHSOLVE_WARNINGS}" $<$<CONFIG:>:-O3>
                       "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")

function(graphsolve_objects target)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE graphsolve_settings)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                        CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Precompiles the headers that most files would spend half their time on, and any that are named.
function(graphsolve_precompile target)
  set(headers algorithm array atomic chrono cmath filesystem functional map memory optional set span string variant
              vector fmt/format.h fmt/ranges.h ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

# graphsolve_layer(NAME SOURCES ... [CUDA_SOURCES ...] [NESTED_SOURCES ...]) makes graphsolve_layer_NAME.
# Nested sources hold kernels that launch kernels. Only they pay for relocatable device code.
function(graphsolve_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;CUDA_SOURCES;NESTED_SOURCES")
  graphsolve_objects(graphsolve_layer_${name} ${layer_SOURCES})
  if(name STREQUAL graphs)
    # Most files include these, so a change to them rebuilds nearly everything anyway.
    graphsolve_precompile(graphsolve_layer_${name} graphs/core/buffer.hpp graphs/ranks/route.hpp graphsolve/options.hpp)
  else()
    target_precompile_headers(graphsolve_layer_${name} REUSE_FROM graphsolve_layer_graphs)
  endif()
  if(GRAPHSOLVE_HAS_CUDA AND layer_CUDA_SOURCES)
    target_sources(graphsolve_layer_${name} PRIVATE ${layer_CUDA_SOURCES})
  endif()
  if(GRAPHSOLVE_HAS_CUDA AND layer_NESTED_SOURCES)
    graphsolve_objects(graphsolve_nested_${name} ${layer_NESTED_SOURCES})
    set_target_properties(graphsolve_nested_${name} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  endif()
endfunction()

# graphsolve_libraries(NAME EXPORT_NAME ... LAYERS ...) joins layers into NAME_shared and NAME_static,
# which users know as GraphSolve::EXPORT_NAME and GraphSolve::EXPORT_NAME_static.
function(graphsolve_libraries name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" EXPORT_NAME LAYERS)
  foreach(kind shared static)
    set(target ${name}_${kind})
    string(REPLACE _shared "" export_name ${library_EXPORT_NAME}_${kind})
    string(TOUPPER ${kind} type)
    add_library(${target} ${type})
    add_library(GraphSolve::${export_name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${export_name} LINKER_LANGUAGE CXX
                          CUDA_RUNTIME_LIBRARY None)
    if(NOT GRAPHSOLVE_INSTALL)
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${target} PRIVATE fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
    foreach(layer IN LISTS library_LAYERS)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:graphsolve_layer_${layer}>)
      if(TARGET graphsolve_nested_${layer})
        # The device link happens here, so that users need none.
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:graphsolve_nested_${layer}>)
        set_target_properties(${target} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
        target_link_libraries(${target} PRIVATE GraphSolve::device_runtime)
      endif()
    endforeach()
    if(GRAPHSOLVE_HAS_CUDA)
      target_link_libraries(${target} PRIVATE CUDA::cudart_static)
    endif()
  endforeach()
  # Until 1.0 the binary interface may change with every minor version.
  set_target_properties(${name}_shared PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(${name}_shared PRIVATE $<HOST_LINK:LINKER:--exclude-libs,ALL>)
endfunction()
