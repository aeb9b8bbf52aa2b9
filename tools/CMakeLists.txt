file(GLOB tool_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS tool_lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()

# The programs that `falc` hands its other commands to.
foreach(program falc-graph falc-tune)
  if(TARGET ${program})
    add_dependencies(falc ${program})
  endif()
endforeach()
