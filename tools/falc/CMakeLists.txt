foreach(library fal_front_end fal_passes fal_codegen fal_runtime)
  if(NOT TARGET ${library})
    message(STATUS "No ${library}: falc is left out")
    return()
  endif()
endforeach()

find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# How generated host code is built. Its loops run in kernels, so a quick compile matters more than -O2.
set(host_flags -std=c++17 -O1 -fwrapv -ffp-contract=off -w)
set(host_libraries ${OpenCL_LIBRARIES} ${LibArchive_LIBRARIES} ${ZLIB_LIBRARIES} ${ZSTD_LIBRARY} ${OpenMP_CXX_LIBRARIES})
include(CheckLinkerFlag)
foreach(linker mold lld gold)
  check_linker_flag(CXX -fuse-ld=${linker} FALC_HAS_${linker})
  if(FALC_HAS_${linker})
    set(linker_flag -fuse-ld=${linker})
    break()
  endif()
endforeach()

file(READ emitted_project.cmake emitted_project)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS emitted_project.cmake)
configure_file(configuration.h.in falc_configuration.h @ONLY)

file(GLOB falc_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER falc_sources EXCLUDE REGEX "/list_devices\\.cpp$")
add_executable(falc ${falc_sources})
target_include_directories(falc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(falc PRIVATE fal_codegen fal_passes fal_front_end fal_llvm_support fal_kernel_text
                                   fmt::fmt)

add_executable(falc-devices list_devices.cpp)
target_link_libraries(falc-devices PRIVATE fal_runtime)
add_dependencies(falc falc-devices fal_runtime)

if(TARGET fal_mpi)
  add_dependencies(falc fal_mpi)
  install(TARGETS fal_mpi ARCHIVE DESTINATION lib)
endif()

option(FALC_PRECOMPILE_HEADERS "Precompile the runtime's headers for generated programs" ON)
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
  install(FILES ${prelude} ${prelude}.gch DESTINATION lib/falc)
else()
  file(REMOVE ${prelude} ${prelude}.gch)
endif()

# installation.cpp relies on this layout.
install(TARGETS falc falc-devices fal_runtime RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime DESTINATION include/falc FILES_MATCHING PATTERN "*.h")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/stdlib DESTINATION share/falc FILES_MATCHING PATTERN "*.fal")
