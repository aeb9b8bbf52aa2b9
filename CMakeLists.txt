cmake_minimum_required(VERSION 3.20)
project(falc VERSION 0.1.0 DESCRIPTION "A compiler for graph programs" LANGUAGES C CXX)

# Within another project falc leaves out its tests and its installation, and keeps to that project's settings.
string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" falc_is_top_level)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(falc_is_top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
else()
  add_compile_options($<$<CONFIG:>:-O3>)
endif()
# falc finds its parts in these two. An expression keeps a generator from adding a folder for each configuration.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
# Libraries outside the system's folders, as in a conda environment, are still found after installation.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

option(FALC_WARNINGS_AS_ERRORS "Stop the build at a warning" OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${FALC_WARNINGS_AS_ERRORS}>:-Werror>)
option(FALC_SANITIZE "Build with Clang's AddressSanitizer and UBSan, as tools/sanitize and tools/fuzz do" OFF)
if(FALC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

# For code that never walks a graph or a matrix, where more would only slow the build.
set(falc_lightly_optimised $<$<CONFIG:Release>:-O1>)

include(cmake/Batches.cmake)
find_package(fmt REQUIRED)

add_subdirectory(compiler)
add_subdirectory(codegen)
add_subdirectory(runtime)
include(cmake/HostCode.cmake)
add_subdirectory(tools)
include(cmake/Subproject.cmake)
if(falc_is_top_level)
  include(cmake/Install.cmake)
  include(cmake/DebianPackage.cmake)
  enable_testing()
  add_subdirectory(test)
  # The tests build these two as projects of their own. Here they get the compile commands that clang-tidy needs.
  add_subdirectory(samples/project EXCLUDE_FROM_ALL)
  if(TARGET fal_mpi)
    add_subdirectory(test/libraries EXCLUDE_FROM_ALL)
  endif()
endif()
