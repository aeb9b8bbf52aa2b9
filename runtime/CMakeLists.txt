find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

file(GLOB graph_sources CONFIGURE_DEPENDS base/*.cpp graph/*.cpp io/*.cpp comm/*.cpp)
add_library(fal_graph OBJECT ${graph_sources})
target_compile_definitions(fal_graph PRIVATE FMT_HEADER_ONLY)
target_link_libraries(fal_graph PUBLIC OpenMP::OpenMP_CXX LibArchive::LibArchive ZLIB::ZLIB ${ZSTD_LIBRARY})

find_package(OpenCL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB kernel_files CONFIGURE_DEPENDS kernels/* ${PROJECT_SOURCE_DIR}/stdlib/dense/*.cl)
add_custom_command(
  OUTPUT embedded_kernels.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${kernel_files}" -DOUTPUT=embedded_kernels.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  VERBATIM)

# falc needs this too, for an FPGA's kernels, and must not link OpenCL.
add_library(fal_kernel_text OBJECT device/kernel_source.cpp embedded_kernels.inc)
target_include_directories(fal_kernel_text PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(fal_kernel_text PRIVATE FMT_HEADER_ONLY)

file(GLOB runtime_sources CONFIGURE_DEPENDS device/*.cpp driver/*.cpp partition/*.cpp program/*.cpp tune/*.cpp
     ${PROJECT_SOURCE_DIR}/stdlib/dense/*.cpp)
list(FILTER runtime_sources EXCLUDE REGEX "/kernel_source\\.cpp$")
add_library(fal_runtime STATIC ${runtime_sources} $<TARGET_OBJECTS:fal_kernel_text> $<TARGET_OBJECTS:fal_graph>)
target_compile_definitions(fal_runtime PRIVATE FMT_HEADER_ONLY)
target_link_libraries(fal_runtime PUBLIC OpenCL::OpenCL OpenMP::OpenMP_CXX LibArchive::LibArchive ZLIB::ZLIB ${ZSTD_LIBRARY})
