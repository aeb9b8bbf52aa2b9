# How generated host code is built: by falc itself, by an emitted project and by the CMake package.
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Its loops run in kernels, so a quick compile matters more than -O2.
set(host_flags -std=c++17 -O1 -fwrapv -ffp-contract=off -w)
set(host_libraries ${OpenCL_LIBRARIES} ${LibArchive_LIBRARIES} ${ZLIB_LIBRARIES} ${ZSTD_LIBRARY} ${OpenMP_CXX_LIBRARIES})
# METIS is loaded at run time, and older C libraries keep dlopen apart.
list(APPEND host_libraries -ldl)

include(CheckLinkerFlag)
foreach(linker mold lld gold)
  check_linker_flag(CXX -fuse-ld=${linker} FALC_HAS_${linker})
  if(FALC_HAS_${linker})
    set(host_linker ${linker})
    set(linker_flag -fuse-ld=${linker})
    break()
  endif()
endforeach()
