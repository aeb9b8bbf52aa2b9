# What falcConfig.cmake gives an installation's users, for a project that builds falc within itself.
add_executable(falc::falc ALIAS falc)

add_library(fal_public_runtime INTERFACE)
add_library(falc::runtime ALIAS fal_public_runtime)
target_compile_features(fal_public_runtime INTERFACE cxx_std_17)
target_include_directories(fal_public_runtime INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fal_public_runtime INTERFACE $<LINK_ONLY:fal_runtime>)

if(TARGET fal_mpi)
  target_link_libraries(fal_mpi INTERFACE fal_public_runtime)
  add_library(falc::mpi ALIAS fal_mpi)
endif()

set_property(GLOBAL PROPERTY FALC_HOST_FLAGS ${host_flags})
set_property(GLOBAL PROPERTY FALC_HOST_INCLUDE_DIR ${PROJECT_SOURCE_DIR})
include(${CMAKE_CURRENT_LIST_DIR}/FalcFunctions.cmake)
