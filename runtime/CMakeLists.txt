find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

# Graphs on the host and in files, without OpenCL.
file(GLOB graph_sources CONFIGURE_DEPENDS base/*.cpp comm/*.cpp graph/*.cpp ids/*.cpp io/*.cpp io/*/*.cpp)
add_library(fal_graph OBJECT ${graph_sources})
target_compile_definitions(fal_graph PRIVATE FMT_HEADER_ONLY)
target_link_libraries(fal_graph PUBLIC OpenMP::OpenMP_CXX LibArchive::LibArchive ZLIB::ZLIB ${ZSTD_LIBRARY})

find_package(OpenCL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB kernel_files CONFIGURE_DEPENDS kernels/* ${PROJECT_SOURCE_DIR}/stdlib/dense/kernels/*.cl)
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

# What walks no graph, and so needs little optimising.
file(GLOB cold_sources CONFIGURE_DEPENDS checkpoint/*.cpp device/*.cpp library/*.cpp observe/*.cpp program/*.cpp
     tune/*.cpp)
list(FILTER cold_sources EXCLUDE REGEX "/kernel_source\\.cpp$")
add_library(fal_cold OBJECT ${cold_sources})
target_compile_options(fal_cold PRIVATE ${falc_lightly_optimised})
target_compile_definitions(fal_cold PRIVATE FMT_HEADER_ONLY)
target_include_directories(fal_cold PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fal_cold PRIVATE OpenCL::OpenCL OpenMP::OpenMP_CXX)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS change/*.cpp driver/*.cpp partition/*.cpp storage/*.cpp
     ${PROJECT_SOURCE_DIR}/stdlib/dense/*.cpp)
add_library(fal_runtime STATIC ${runtime_sources} $<TARGET_OBJECTS:fal_cold> $<TARGET_OBJECTS:fal_kernel_text>
                               $<TARGET_OBJECTS:fal_graph>)
target_compile_definitions(fal_runtime PRIVATE FMT_HEADER_ONLY)
target_link_libraries(fal_runtime PUBLIC OpenCL::OpenCL OpenMP::OpenMP_CXX LibArchive::LibArchive ZLIB::ZLIB ${ZSTD_LIBRARY}
                                         ${CMAKE_DL_LIBS})

falc_build_in_batches(fal_graph fal_cold fal_runtime)
# The linker must be free to take fal_mpi's function instead.
set_source_files_properties(comm/one_rank.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
if(METIS_INCLUDE_DIR AND METIS_LIBRARY)
  # Loaded at run time by the name that a link would record.
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${METIS_LIBRARY} OUTPUT_VARIABLE metis_headers ERROR_QUIET)
  string(REGEX MATCH "SONAME +([^\n]+)" metis_soname "${metis_headers}")
  if(NOT metis_soname)
    set(CMAKE_MATCH_1 ${METIS_LIBRARY})
  endif()
  set_property(SOURCE partition/metis.cpp PROPERTY COMPILE_DEFINITIONS "FALC_METIS_LIBRARY=\"${CMAKE_MATCH_1}\"")
  target_include_directories(fal_runtime SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
else()
  message(STATUS "METIS not found: --partition metis is left out")
endif()

find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  file(GLOB mpi_sources CONFIGURE_DEPENDS comm/mpi/*.cpp)
  add_library(fal_mpi STATIC ${mpi_sources})
  # MPI's C++ bindings would need a library of their own.
  set(mpi_definitions OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_compile_definitions(fal_mpi PUBLIC ${mpi_definitions})
  target_include_directories(fal_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(fal_mpi PUBLIC MPI::MPI_C)
  set(FALC_MPI_DEFINITIONS ${mpi_definitions} PARENT_SCOPE)
  set(FALC_MPI_INCLUDE_DIRS ${MPI_C_INCLUDE_DIRS} PARENT_SCOPE)
  set(FALC_MPI_LIBRARIES ${MPI_C_LIBRARIES} PARENT_SCOPE)
  set(FALC_MPI_LAUNCHER ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
else()
  message(STATUS "MPI not found: --mpi and --ranks are left out")
endif()
