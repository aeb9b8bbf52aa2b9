file(GLOB ir_sources CONFIGURE_DEPENDS ir/*.cpp)
add_library(fal_ir STATIC ${ir_sources})
target_link_libraries(fal_ir PUBLIC fmt::fmt)
