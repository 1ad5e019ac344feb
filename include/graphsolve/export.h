#pragma once

/* Marks what the shared library exports. */
#define GRAPHSOLVE_API __attribute__((visibility("default")))
/* Marks C++ functions whose structs have grown, so that a program compiled against older headers fails to find
   them, and does not hand them garbage. */
#define GRAPHSOLVE_LAYOUT_TAG __attribute__((abi_tag("layout2")))

/* CUDA's stream type, declared here so that users need no CUDA headers. */
struct CUstream_st; /* NOLINT(readability-identifier-naming) */
