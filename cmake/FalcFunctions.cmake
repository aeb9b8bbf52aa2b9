# falc_add_executable(TARGET FILE.fal [MPI] [DEFINES NAME=value...] [IMPORT_DIRS DIR...] [OPTIONS ...])
# falc_add_library(TARGET FILE.fal [the same] [EXPORTS FUNCTION...])
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

function(falc_add_executable target source)
  _falc_add(executable "${target}" "${source}" ${ARGN})
endfunction()

function(falc_add_library target source)
  _falc_add(library "${target}" "${source}" ${ARGN})
endfunction()

function(_falc_add kind target source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "MPI" "" "DEFINES;IMPORT_DIRS;OPTIONS;EXPORTS")
  set(call "falc_add_${kind}(${target})")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call} takes one .fal file, which may import others, and not '${arg_UNPARSED_ARGUMENTS}'")
  elseif(DEFINED arg_EXPORTS AND kind STREQUAL "executable")
    message(FATAL_ERROR "${call} cannot take EXPORTS, which is for falc_add_library")
  elseif(arg_MPI AND NOT TARGET falc::mpi)
    message(FATAL_ERROR "${call} asks for MPI, but falc was built without it")
  endif()

  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.falc")
  set(code "${folder}/${target}.cpp")
  set(outputs "${code}")
  set(words ${arg_OPTIONS})
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND words -D "${define}")
  endforeach()
  foreach(directory IN LISTS arg_IMPORT_DIRS)
    get_filename_component(directory "${directory}" ABSOLUTE)
    list(APPEND words -I "${directory}")
  endforeach()
  foreach(function IN LISTS arg_EXPORTS)
    list(APPEND words --export "${function}")
  endforeach()
  if(kind STREQUAL "library")
    list(APPEND words --library)
    list(APPEND outputs "${folder}/include/${target}.h")
  endif()

  # Make does not notice a changed command by itself. This file is touched only when its text changes.
  file(GENERATE OUTPUT "${folder}/options.txt" CONTENT "${source};${words}\n")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND falc::falc generate ${words} --name "${target}" -o "${folder}" "${source}"
    DEPENDS "${source}" falc::falc "${folder}/options.txt"
    DEPFILE "${folder}/${target}.d"
    COMMENT "Compiling the Fal ${kind} ${target}"
    VERBATIM)

  get_property(flags GLOBAL PROPERTY FALC_HOST_FLAGS)
  get_property(include_dir GLOBAL PROPERTY FALC_HOST_INCLUDE_DIR)
  set_source_files_properties("${code}" PROPERTIES COMPILE_OPTIONS "${flags}" INCLUDE_DIRECTORIES "${include_dir}"
                                                   SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  if(kind STREQUAL "library")
    add_library(${target} STATIC ${outputs})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}/include>")
  else()
    add_executable(${target} ${outputs})
  endif()
  # As properties, so that the caller may use either form of target_link_libraries.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} $<IF:$<BOOL:${arg_MPI}>,falc::mpi,falc::runtime>)
  endforeach()
endfunction()
