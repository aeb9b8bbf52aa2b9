find_package(Catch2 2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "Catch2 2 not found: the unit tests are left out")
  return()
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(unit_tests unit/main.cpp ${unit_sources})
# Catch2's macros take far longer to optimise than the tests take to run.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE Catch2::Catch2 fmt::fmt fal_codegen fal_passes fal_front_end fal_runtime)
falc_build_in_batches(unit_tests)
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_test(NAME unit_tests COMMAND unit_tests)
