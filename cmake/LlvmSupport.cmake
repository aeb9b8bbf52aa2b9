# The target fal_llvm_support: LLVM's Support library alone, linked statically. LLVM's own CMake package would
# add z3, and the shared libLLVM takes longer to load than a cached run takes altogether.
find_program(FALC_LLVM_CONFIG NAMES llvm-config-14 llvm-config NAMES_PER_DIR REQUIRED)
foreach(folder IN ITEMS includedir libdir)
  execute_process(COMMAND ${FALC_LLVM_CONFIG} --${folder} OUTPUT_VARIABLE llvm_${folder}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(FALC_LLVM_SUPPORT libLLVMSupport.a HINTS ${llvm_libdir} REQUIRED)
find_library(FALC_LLVM_DEMANGLE libLLVMDemangle.a HINTS ${llvm_libdir} REQUIRED)
find_library(FALC_TERMINFO NAMES tinfo ncurses REQUIRED)
find_package(Threads REQUIRED)

add_library(fal_llvm_support INTERFACE)
target_include_directories(fal_llvm_support SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(fal_llvm_support INTERFACE ${FALC_LLVM_SUPPORT} ${FALC_LLVM_DEMANGLE} ${FALC_TERMINFO}
                                                 Threads::Threads ${CMAKE_DL_LIBS})
