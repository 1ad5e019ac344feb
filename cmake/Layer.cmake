# Compiler settings, and the function that declares one layer of the library.

include(CheckCXXSourceRuns)
if(NOT CMAKE_CROSSCOMPILING)
  check_cxx_source_runs([[int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")); }]]
                        GRAPHSOLVE_HOST_HAS_AVX2)
endif()
option(GRAPHSOLVE_AVX2 "Use AVX2 and FMA instructions on the CPU" ${GRAPHSOLVE_HOST_HAS_AVX2})

add_library(graphsolve_settings INTERFACE)
target_include_directories(graphsolve_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(graphsolve_settings INTERFACE GRAPHSOLVE_CUDA=${GRAPHSOLVE_HAS_CUDA})
target_link_libraries(graphsolve_settings INTERFACE fmt::fmt)

# No implicit contraction: results must not depend on where a compiler chose to fuse.
set(cxx_options -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
set(cuda_options -fmad=false --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off,-Wall,-Wextra)
if(GRAPHSOLVE_AVX2)
  list(APPEND cxx_options -mavx2 -mfma)
endif()
if(GRAPHSOLVE_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings -Xcompiler=-Werror)
endif()
if(GRAPHSOLVE_SANITIZE)
  list(APPEND cxx_options -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(graphsolve_settings INTERFACE -fsanitize=address,undefined)
endif()
target_compile_options(graphsolve_settings INTERFACE
                       "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")

# graphsolve_layer(NAME SOURCES ... [CUDA_SOURCES ...] [USES ...]) makes the target graphsolve_NAME.
function(graphsolve_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;CUDA_SOURCES;USES")
  add_library(graphsolve_${name} STATIC ${layer_SOURCES})
  if(GRAPHSOLVE_HAS_CUDA AND layer_CUDA_SOURCES)
    target_sources(graphsolve_${name} PRIVATE ${layer_CUDA_SOURCES})
  endif()
  list(TRANSFORM layer_USES PREPEND graphsolve_)
  target_link_libraries(graphsolve_${name} PUBLIC graphsolve_settings ${layer_USES})
endfunction()

# Adds a .cu file whose kernels launch kernels. It gets a library of its own, linked for the device there and
# then, so that no other kernel pays for relocatable code and users need no device link.
function(graphsolve_nested_kernels target source)
  if(NOT GRAPHSOLVE_HAS_CUDA)
    return()
  endif()
  add_library(${target}_nested STATIC ${source})
  set_target_properties(${target}_nested PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  target_link_libraries(${target}_nested PRIVATE graphsolve_graphs)
  target_link_libraries(${target} PRIVATE ${target}_nested)
endfunction()
