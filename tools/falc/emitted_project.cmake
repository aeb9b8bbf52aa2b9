find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The host code includes the kernels' text as kernels.inc, which is remade whenever kernels.cl changes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.cl)
file(READ "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl" kernels)
file(WRITE "${CMAKE_CURRENT_SOURCE_DIR}/kernels.inc" "R\"fal_kernels(${kernels})fal_kernels\"\n")

string(MAKE_C_IDENTIFIER "fal_${program_name}" program)
add_executable(${program} "${program_name}.cpp")
set_target_properties(${program} PROPERTIES OUTPUT_NAME "${program_name}")
target_compile_options(${program} PRIVATE ${host_flags})
target_include_directories(${program} PRIVATE "${FALC_INCLUDE_DIR}")
if(FALC_MPI_LIBRARY)
  # It must come before the runtime, whose own transport it replaces.
  enable_language(C)
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(${program} PRIVATE "${FALC_MPI_LIBRARY}" MPI::MPI_C)
endif()
target_link_libraries(${program} PRIVATE "${FALC_RUNTIME_LIBRARY}" OpenCL::OpenCL LibArchive::LibArchive
                                         ZLIB::ZLIB ${ZSTD_LIBRARY} OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

if(NOT for_fpga)
  return()
endif()

# An FPGA's compiler takes hours, so none of these targets is built unless it is named.
set(FPGA_BOARD "" CACHE STRING "The board for Intel's aoc; empty for its default")
set(FPGA_PLATFORM "" CACHE STRING "The platform for AMD's v++")
set(FPGA_TARGET hw CACHE STRING "What v++ builds for: hw or hw_emu")
set(FPGA_FLAGS "" CACHE STRING "More options for either, as a list")
set(source "${CMAKE_CURRENT_SOURCE_DIR}/fpga_kernels.cl")

set(aoc aoc ${FPGA_FLAGS} "${source}")
if(FPGA_BOARD)
  list(APPEND aoc "-board=${FPGA_BOARD}")
endif()
add_custom_command(OUTPUT kernels.aocx COMMAND ${aoc} -o kernels.aocx DEPENDS "${source}" VERBATIM)
add_custom_target(aocx DEPENDS kernels.aocx)
add_custom_target(aoc_report COMMAND ${aoc} -rtl -report VERBATIM)

# v++ compiles one kernel at a time, and macros make some of their names.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -x c -E -P -undef -D__OPENCL_VERSION__=120 "${source}"
                OUTPUT_VARIABLE expanded COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "__kernel[ \n]+(__attribute__[^;{]*\\)[ \n]*)?void[ \n]+[A-Za-z0-9_]+" heads "${expanded}")
set(vpp v++ -t "${FPGA_TARGET}" --platform "${FPGA_PLATFORM}" ${FPGA_FLAGS})
set(objects "")
foreach(head IN LISTS heads)
  string(REGEX MATCH "[A-Za-z0-9_]+$" kernel "${head}")
  add_custom_command(OUTPUT ${kernel}.xo COMMAND ${vpp} -c -k ${kernel} -o ${kernel}.xo "${source}"
                     DEPENDS "${source}" VERBATIM)
  list(APPEND objects ${kernel}.xo)
endforeach()
add_custom_command(OUTPUT kernels.xclbin COMMAND ${vpp} -l -o kernels.xclbin ${objects} DEPENDS ${objects} VERBATIM)
if(FPGA_PLATFORM)
  add_custom_target(xclbin DEPENDS kernels.xclbin)
else()
  add_custom_target(xclbin COMMAND "${CMAKE_COMMAND}" -E echo "Configure with -DFPGA_PLATFORM=NAME first"
                    COMMAND "${CMAKE_COMMAND}" -E false VERBATIM)
endif()
