add_compile_options(${falc_lightly_optimised})

file(READ emitted_project.cmake emitted_project)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS emitted_project.cmake)
configure_file(configuration.h.in falc_configuration.h @ONLY)

file(GLOB falc_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER falc_sources EXCLUDE REGEX "/list_devices\\.cpp$")
add_executable(falc ${falc_sources})
target_include_directories(falc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(falc PRIVATE fal_codegen fal_passes fal_front_end fal_llvm_support fal_kernel_text
                                   fmt::fmt)
falc_build_in_batches(falc)
# Its options take the plainest names.
set_source_files_properties(options.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(falc-devices list_devices.cpp)
target_link_libraries(falc-devices PRIVATE fal_runtime)
add_dependencies(falc falc-devices fal_runtime)

if(TARGET fal_mpi)
  add_dependencies(falc fal_mpi)
endif()

option(FALC_PRECOMPILE_HEADERS "Precompile the runtime's headers for generated programs" ${falc_is_top_level})
set(prelude ${PROJECT_BINARY_DIR}/lib/falc/prelude.h)
if(FALC_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT ${prelude} CONTENT "#include \"runtime/runtime.h\"\n")
  add_custom_command(
    OUTPUT ${prelude}.gch
    COMMAND ${CMAKE_CXX_COMPILER} ${host_flags} -I ${PROJECT_SOURCE_DIR} -x c++-header ${prelude}
            -o ${prelude}.gch -MD -MQ ${prelude}.gch -MF ${prelude}.d
    DEPENDS ${prelude}
    DEPFILE ${prelude}.d
    COMMENT "Precompiling the runtime's headers"
    VERBATIM)
  add_custom_target(falc_prelude DEPENDS ${prelude}.gch)
  add_dependencies(falc falc_prelude)
else()
  file(REMOVE ${prelude} ${prelude}.gch)
endif()
