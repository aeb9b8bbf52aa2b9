# Only the benchmark needs it.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(openmp_peers EXCLUDE_FROM_ALL algorithms/openmp_peers.cpp)
target_link_libraries(openmp_peers PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(openmp_peers PRIVATE -O3 -march=native)
