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

find_package(OpenCL REQUIRED)
add_library(faulty_driver MODULE mocks/faulty_driver.cpp)
target_link_libraries(faulty_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

# tools/fuzz builds these. In other builds they only give clang-tidy their compile commands.
add_executable(fuzz_front_end EXCLUDE_FROM_ALL fuzz/front_end.cpp)
target_compile_definitions(fuzz_front_end PRIVATE "FALC_STDLIB=\"${PROJECT_SOURCE_DIR}/stdlib\"")
target_link_libraries(fuzz_front_end PRIVATE fal_codegen fal_passes fal_front_end fal_kernel_text -fsanitize=fuzzer)
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.cpp)
target_link_libraries(fuzz_readers PRIVATE fal_graph -fsanitize=fuzzer)
