#pragma once

// The linker sends the library's calls to allocate, and to CUDA, through injection.cpp and cuda_injection.cpp.
namespace graphsolve::testing {

/// Makes one call fail: the one after `calls` others.
void fail_after(long calls);
/// Calls are counted, and can fail, only while this is on.
void set_armed(bool armed);
/// The call that failed since `fail_after`; null if none has.
const char* failed_call();

/// Executors' arrays, streams, events and graphs that exist now.
long live_resources();

/// These are for the wrappers.
bool must_fail(const char* call);
void count_resources(long change);

/// There are thousands of these in a solve, so they are tested apart.
void set_small_allocations_fail(bool fail);

}  // namespace graphsolve::testing
