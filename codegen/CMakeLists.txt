add_compile_options(${falc_lightly_optimised})

file(GLOB codegen_sources CONFIGURE_DEPENDS *.cpp)
add_library(fal_codegen STATIC ${codegen_sources})
target_link_libraries(fal_codegen PUBLIC fal_ir)
falc_build_in_batches(fal_codegen)
