add_subdirectory(benchmark)
add_subdirectory(falc)
add_subdirectory(graph_generator)
