find_package(CLI11 REQUIRED)

# `falc graph` hands over to this program, which lies beside it.
add_executable(falc-graph generate.cpp info.cpp main.cpp partition.cpp shapes.cpp source.cpp)
target_link_libraries(falc-graph PRIVATE fal_runtime fmt::fmt)
falc_build_in_batches(falc-graph)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS ${falc_lightly_optimised})
