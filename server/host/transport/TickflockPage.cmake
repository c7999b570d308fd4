# tickflock_embed_page(<target> <function> <folder> [<files that it depends on>...])
#
# Compiles the files of <folder> into <target>, as `tickflock::Page <function>()` in "<function>.hpp".
# Name the dependencies if the build itself makes the folder.
function(tickflock_embed_page target function folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  set(inputs ${ARGN})
  if(NOT inputs)
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${folder}/*")
  endif()
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${function}")
  file(CONFIGURE OUTPUT "${out}/${function}.hpp" CONTENT "#pragma once\n#include <tickflock/page.hpp>\ntickflock::Page ${function}();\n")
  add_custom_command(
    OUTPUT "${out}/${function}.cpp"
    COMMAND "${CMAKE_COMMAND}" "-Dfunction=${function}" "-Dfolder=${folder}" "-Dout=${out}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${inputs}
    VERBATIM)
  target_sources(${target} PRIVATE "${out}/${function}.cpp")
  target_include_directories(${target} SYSTEM PRIVATE "${out}")
endfunction()

# The command above runs this file as a script.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  file(GLOB_RECURSE names RELATIVE "${folder}" "${folder}/*")
  if(NOT EXISTS "${folder}/index.html")
    message(FATAL_ERROR "${folder} has no index.html")
  endif()
  set(entries "")
  foreach(name ${names})
    file(READ "${folder}/${name}" hex HEX)
    file(SIZE "${folder}/${name}" size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  file(WRITE "${out}/${function}.cpp"
       "#include \"${function}.hpp\"\ntickflock::Page ${function}() {\n  static const tickflock::PageFile files[] = {\n${entries}  };\n  return files;\n}\n")
endif()
