# CUDA 12.6 takes no GCC that is newer.
c_compiler_version: [13]
cxx_compiler_version: [13]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
