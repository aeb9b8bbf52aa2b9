# The installed tree. It may be moved: tools/falc/installation.cpp and falcConfig.cmake go by this layout alone.
foreach(target falc falc-devices falc-graph falc-tune fal_runtime fal_mpi)
  if(TARGET ${target})
    install(TARGETS ${target} RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
  endif()
endforeach()
if(FALC_PRECOMPILE_HEADERS)
  install(FILES ${PROJECT_BINARY_DIR}/lib/falc/prelude.h ${PROJECT_BINARY_DIR}/lib/falc/prelude.h.gch
          DESTINATION lib/falc)
endif()
install(DIRECTORY include/falc DESTINATION include)
install(DIRECTORY runtime DESTINATION include/falc FILES_MATCHING PATTERN "*.h")
install(DIRECTORY stdlib DESTINATION share/falc FILES_MATCHING PATTERN "*.fal")
install(DIRECTORY samples DESTINATION share/falc PATTERN "build*" EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/falc PATTERN "*.in" EXCLUDE)
install(FILES README.md DESTINATION share/doc/falc)
install(FILES LICENSE DESTINATION share/doc/falc RENAME copyright)

set(package ${PROJECT_BINARY_DIR}/package)
configure_file(docs/falc.1.in ${package}/falc.1 @ONLY)
install(FILES ${package}/falc.1 DESTINATION share/man/man1)

include(CMakePackageConfigHelpers)
configure_file(cmake/falcConfig.cmake.in ${package}/falcConfig.cmake @ONLY)
write_basic_package_version_file(${package}/falcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${package}/falcConfig.cmake ${package}/falcConfigVersion.cmake cmake/FalcFunctions.cmake
        DESTINATION lib/cmake/falc)
