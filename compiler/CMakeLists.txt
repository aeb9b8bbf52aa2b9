add_compile_options(${falc_lightly_optimised})

include(${PROJECT_SOURCE_DIR}/cmake/LlvmSupport.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/AntlrParser.cmake)

file(GLOB source_sources CONFIGURE_DEPENDS source/*.cpp)
add_library(fal_source STATIC ${source_sources})
target_link_libraries(fal_source PUBLIC fal_llvm_support fmt::fmt)

file(GLOB ir_sources CONFIGURE_DEPENDS ir/*.cpp)
add_library(fal_ir STATIC ${ir_sources})
target_link_libraries(fal_ir PUBLIC fal_source)

file(GLOB front_end_sources CONFIGURE_DEPENDS syntax/*.cpp sema/*.cpp)
add_library(fal_front_end STATIC ${front_end_sources})
target_link_libraries(fal_front_end PUBLIC fal_ir PRIVATE fal_grammar)

file(GLOB pass_sources CONFIGURE_DEPENDS *.cpp analysis/*.cpp passes/*.cpp passes/*/*.cpp)
add_library(fal_passes STATIC ${pass_sources})
target_link_libraries(fal_passes PUBLIC fal_ir)

falc_build_in_batches(fal_source fal_ir fal_front_end fal_passes)
