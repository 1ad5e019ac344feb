# What worked with the release must keep working. The files in 0.1.0/ are frozen: mend the library, not them.
enable_language(C)
set(released ${CMAKE_CURRENT_SOURCE_DIR}/0.1.0)
add_compile_options("${GRAPHSOLVE_WARNINGS}")

function(add_released_program name source library)
  add_executable(release_${name} ${source})
  target_link_libraries(release_${name} PRIVATE ${library})
  add_test(NAME release/${name} COMMAND release_${name} ${ARGN})
  set_tests_properties(release/${name} PROPERTIES ${test_properties})
endfunction()

# The examples' own CMakeLists.txt cannot serve, because the present examples have taken its target names.
set(examples ${released}/examples)
if(NOT GRAPHSOLVE_HAS_CUDA)
  set_source_files_properties(${examples}/cavity.cu ${examples}/custom_operator.cu ${examples}/replay.cu
                              PROPERTIES LANGUAGE CXX)
endif()
add_released_program(example_csr ${examples}/csr.cpp GraphSolve::graphsolve)
add_released_program(example_csr_static ${examples}/csr.cpp GraphSolve::graphsolve_static)
add_released_program(example_grid ${examples}/grid.c GraphSolve::graphsolve)
add_released_program(example_custom_operator ${examples}/custom_operator.cu GraphSolve::graphsolve)
add_released_program(example_live_view ${examples}/live_view.cpp GraphSolve::graphsolve)
add_released_program(example_replay ${examples}/replay.cu GraphSolve::graphs)
add_released_program(example_cavity ${examples}/cavity.cu GraphSolve::graphsolve 48)
if(GRAPHSOLVE_HAS_FORTRAN)
  add_released_program(example_poisson ${examples}/poisson.f90 GraphSolve::fortran)
endif()

add_config_tests(release/configs ${released}/configs)

# The released C header with the present shared library, whose own headers stay out of sight.
add_library(release_c_header INTERFACE)
target_include_directories(release_c_header INTERFACE ${released}/include)
target_link_libraries(release_c_header INTERFACE $<LINK_ONLY:GraphSolve::graphsolve>)
add_released_program(c_program c_program.c release_c_header ${CMAKE_CURRENT_SOURCE_DIR}/c_program.yaml)

# C refuses to declare a function again with another type, so this compiles only while every signature holds.
file(READ ${released}/include/graphsolve/graphsolve.h header)
string(REGEX MATCHALL "GRAPHSOLVE_API [^;]+" declarations "${header}")
list(JOIN declarations ";\n" declarations)
file(CONFIGURE OUTPUT c_signatures.c CONTENT "#include <graphsolve/graphsolve.h>\n@declarations@;\n" @ONLY)

add_library(release_c_layout OBJECT c_layout.c)
target_link_libraries(release_c_layout PRIVATE release_c_header)
target_compile_definitions(release_c_layout PRIVATE WITH_RELEASED_HEADER)

add_executable(graphsolve_release_tests
  c_layout.c ${CMAKE_CURRENT_BINARY_DIR}/c_signatures.c $<TARGET_OBJECTS:release_c_layout> files_test.cpp types_test.cpp)
target_link_libraries(graphsolve_release_tests
  PRIVATE GraphSolve::graphsolve GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(graphsolve_release_tests PRIVATE GRAPHSOLVE_RELEASED="${released}")
# Members that are added later are rightly missing from the released initialisers.
target_compile_options(graphsolve_release_tests PRIVATE -O0 -Wno-missing-field-initializers)
gtest_discover_tests(graphsolve_release_tests TEST_PREFIX release/ DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES ${test_properties})
