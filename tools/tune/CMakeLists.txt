add_compile_options(${falc_lightly_optimised})

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(texts ${CMAKE_CURRENT_SOURCE_DIR}/probes.cl ${CMAKE_CURRENT_SOURCE_DIR}/workload.fal)
add_custom_command(
  OUTPUT tune_texts.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${texts}" -DOUTPUT=tune_texts.inc -P ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  DEPENDS ${texts} ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  VERBATIM)

# `falc tune` hands over to this program, which lies beside it.
add_executable(falc-tune main.cpp probes.cpp workload.cpp ../falc/files.cpp tune_texts.inc)
target_include_directories(falc-tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(falc-tune PRIVATE fal_runtime fmt::fmt)
falc_build_in_batches(falc-tune)
