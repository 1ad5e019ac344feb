#pragma once

/* Marks what the shared library exports. */
#define GRAPHSOLVE_API __attribute__((visibility("default")))

/* CUDA's stream type, declared here so that users need no CUDA headers. */
struct CUstream_st; /* NOLINT(readability-identifier-naming) */
