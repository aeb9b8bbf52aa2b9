# Built against an installed falc by test/suites/projects.py.
cmake_minimum_required(VERSION 3.20)
project(libraries LANGUAGES CXX)
if(NOT TARGET falc::falc)
  find_package(falc 0.1 REQUIRED)
endif()

falc_add_library(shapes shapes.fal)
falc_add_library(paths imports.fal MPI EXPORTS sssp DEFINES Weight=int)
add_executable(caller caller.cpp)
target_compile_options(caller PRIVATE -Wall -Wextra -Wshadow -Werror)
target_link_libraries(caller PRIVATE shapes paths)
