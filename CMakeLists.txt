cmake_minimum_required(VERSION 3.20)
project(falc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(FALC_WARNINGS_AS_ERRORS "Stop the build at a warning" OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${FALC_WARNINGS_AS_ERRORS}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

find_package(fmt REQUIRED)

add_subdirectory(compiler)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(tools)
add_subdirectory(test)
