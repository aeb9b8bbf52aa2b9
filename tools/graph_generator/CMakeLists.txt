find_package(OpenMP REQUIRED COMPONENTS CXX)

# Only the benchmark needs it.
add_executable(graph_generator EXCLUDE_FROM_ALL main.cpp shapes.cpp)
target_link_libraries(graph_generator PRIVATE OpenMP::OpenMP_CXX)
