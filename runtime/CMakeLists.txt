find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LibArchive REQUIRED)

file(GLOB graph_sources CONFIGURE_DEPENDS base/*.cpp graph/*.cpp io/*.cpp)
add_library(fal_graph OBJECT ${graph_sources})
target_compile_definitions(fal_graph PRIVATE FMT_HEADER_ONLY)
target_link_libraries(fal_graph PUBLIC OpenMP::OpenMP_CXX LibArchive::LibArchive)
