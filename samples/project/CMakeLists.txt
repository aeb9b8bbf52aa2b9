# A project of your own that uses falc. Copy this folder, and then:
#   cmake -B build -DCMAKE_PREFIX_PATH=WHERE_FALC_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(trails LANGUAGES CXX)

set(FALC_GIT_URL "" CACHE STRING "Fetch falc from here and build it, instead of using an installed one")
if(FALC_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(falc GIT_REPOSITORY "${FALC_GIT_URL}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(falc)
elseif(NOT TARGET falc::falc)
  find_package(falc REQUIRED)
endif()

falc_add_executable(route route.fal DEFINES Weight=int)
if(TARGET falc::mpi)
  falc_add_executable(route_mpi route.fal MPI DEFINES Weight=int)
endif()

falc_add_library(ranking ranking.fal)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE ranking)
