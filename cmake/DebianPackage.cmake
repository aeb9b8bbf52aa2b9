# `cpack` in the build folder makes a .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The falc project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler for graph programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "falc compiles programs in Fal, a C-like language for graph algorithms, to\nOpenCL kernels and host C++ for CPUs, GPUs, FPGAs and clusters.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The libraries are left as they are, since programs are linked with them.
set(CPACK_STRIP_FILES ON)

# falc compiles and links C++ whenever it builds a program.
set(needed g++ libarchive-dev libzstd-dev zlib1g-dev ocl-icd-opencl-dev "pocl-opencl-icd | opencl-icd")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND needed clang libomp-dev)
endif()
if(host_linker MATCHES "^(mold|lld)$")
  list(APPEND needed ${host_linker})
endif()
if(TARGET fal_mpi)
  list(APPEND needed libopenmpi-dev openmpi-bin)
endif()
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd, libmetis5")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.20)")
include(CPack)
