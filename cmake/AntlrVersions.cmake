# Stops unless the code that the ANTLR `tool` generates can run on the runtime whose headers are in `headers`.
function(falc_check_antlr tool headers)
  # Java takes a while to start, so the answer is kept for as long as the tool is the same.
  if(NOT FALC_ANTLR_ASKED STREQUAL tool)
    execute_process(COMMAND "${tool}" OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "[0-9]+\\.[0-9]+" version "${banner}")
    set(FALC_ANTLR_TOOL_VERSION "${version}" CACHE INTERNAL "")
    set(FALC_ANTLR_ASKED "${tool}" CACHE INTERNAL "")
  endif()

  # 4.10 changed the format of a parser's tables, and gave the runtime this header. Before it, versions mix.
  if(EXISTS "${headers}/Version.h")
    file(READ "${headers}/Version.h" text)
    string(REGEX MATCH "VERSION_MAJOR +([0-9]+)[^#]*#define +ANTLRCPP_VERSION_MINOR +([0-9]+)" found "${text}")
    set(runtime "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}")
    if(NOT found OR FALC_ANTLR_TOOL_VERSION VERSION_EQUAL runtime)
      return()
    endif()
  elseif(FALC_ANTLR_TOOL_VERSION VERSION_LESS 4.10)
    return()
  else()
    set(runtime "4.9 or older")
  endif()
  message(FATAL_ERROR
    "The ANTLR tool and its C++ runtime are of different versions:\n"
    "  tool ${FALC_ANTLR_TOOL_VERSION}: ${tool}\n"
    "  runtime ${runtime}: ${headers}\n"
    "Name a tool of the runtime's version with -DFALC_ANTLR_TOOL=PROGRAM, or a runtime of the tool's version with "
    "-DFALC_ANTLR_INCLUDE=FOLDER and -DFALC_ANTLR_RUNTIME=LIBRARY. Debian 12's antlr4 and libantlr4-runtime-dev "
    "go together, and so do those of environment.yml.")
endfunction()
