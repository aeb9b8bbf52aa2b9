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
target_link_libraries(${program} PRIVATE "${FALC_RUNTIME_LIBRARY}" OpenCL::OpenCL LibArchive::LibArchive
                                         ZLIB::ZLIB ${ZSTD_LIBRARY} OpenMP::OpenMP_CXX)
