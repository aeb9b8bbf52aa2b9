# The target fal_grammar: the lexer and parser that ANTLR generates from grammar/Fal.g4.
find_program(FALC_ANTLR_TOOL antlr4 REQUIRED)
find_path(FALC_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
# The static library comes first because it spares each run the dynamic linker's work.
find_library(FALC_ANTLR_RUNTIME NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/AntlrVersions.cmake)
falc_check_antlr("${FALC_ANTLR_TOOL}" "${FALC_ANTLR_INCLUDE}")

set(grammar_file ${PROJECT_SOURCE_DIR}/grammar/Fal.g4)
set(grammar_output ${CMAKE_CURRENT_BINARY_DIR}/grammar)
set(grammar_sources ${grammar_output}/FalLexer.cpp ${grammar_output}/FalParser.cpp)
add_custom_command(
  OUTPUT ${grammar_sources} ${grammar_output}/FalLexer.h ${grammar_output}/FalParser.h
  COMMAND ${FALC_ANTLR_TOOL} -Dlanguage=Cpp -Werror -no-listener -no-visitor -package fal -Xexact-output-dir
          -o ${grammar_output} ${grammar_file}
  DEPENDS ${grammar_file}
  COMMENT "Generating the parser"
  VERBATIM)

# InterpreterDataReader.h of runtime 4.9 does not compile with clang, and XPathLexer.h would bring it back. No
# parser needs either, and the generated code finds this copy of the list of headers first.
file(READ ${FALC_ANTLR_INCLUDE}/antlr4-runtime.h antlr_headers)
string(REGEX REPLACE "#include [^\n]*(InterpreterDataReader|XPathLexer)\\.h." "" antlr_headers "${antlr_headers}")
file(CONFIGURE OUTPUT ${grammar_output}/antlr4-runtime.h CONTENT "${antlr_headers}" @ONLY)

add_library(fal_grammar STATIC ${grammar_sources})
target_compile_options(fal_grammar PRIVATE -w)
target_include_directories(fal_grammar SYSTEM PUBLIC ${FALC_ANTLR_INCLUDE} ${grammar_output})
target_link_libraries(fal_grammar PUBLIC ${FALC_ANTLR_RUNTIME} Threads::Threads)
