find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(graphsolve_tests
  support/executors.cpp
  graphs/executor_test.cpp)
if(GRAPHSOLVE_HAS_CUDA)
  target_sources(graphsolve_tests PRIVATE graphs/capture_test.cpp graphs/test_kernels.cu)
endif()
target_link_libraries(graphsolve_tests PRIVATE graphsolve_api GTest::gtest_main Threads::Threads)
# The library under test stays optimised; the tests themselves compile far faster without.
target_compile_options(graphsolve_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
