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

# Sets `result` to a C++ string_view of the bytes that `hex` spells.
function(_tickflock_literal hex result)
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${result} "{\"${escaped}\", ${size}}" PARENT_SCOPE)
endfunction()

# Sets `result` to the file compressed with gzip, in hex; or to nothing for a kind of file that is compressed already.
function(_tickflock_gzip path scratch result)
  set(hex "")
  file(SIZE "${path}" size)
  if(size GREATER 256 AND path MATCHES "\\.(html|m?js|css|svg|json|wasm|txt|map)$")
    file(COPY_FILE "${path}" "${scratch}/file")  # the archiver takes only a plain name
    file(ARCHIVE_CREATE OUTPUT "${scratch}/file.gz" PATHS "${scratch}/file" FORMAT raw COMPRESSION GZip COMPRESSION_LEVEL 9)
    # Bytes 4 to 7 are the time. Without it, the same file always compiles to the same object.
    file(READ "${scratch}/file.gz" front LIMIT 4 HEX)
    file(READ "${scratch}/file.gz" rest OFFSET 8 HEX)
    file(REMOVE "${scratch}/file" "${scratch}/file.gz")
    set(hex "${front}00000000${rest}")
  endif()
  set(${result} "${hex}" PARENT_SCOPE)
endfunction()

# The command above runs this file as a script.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  file(GLOB_RECURSE names RELATIVE "${folder}" "${folder}/*")
  if(NOT EXISTS "${folder}/index.html")
    message(FATAL_ERROR "${folder} has no index.html")
  endif()
  set(entries "")
  foreach(name IN LISTS names)
    string(HEX "${name}" name_hex)
    file(READ "${folder}/${name}" bytes_hex HEX)
    _tickflock_gzip("${folder}/${name}" "${out}" gzipped_hex)
    _tickflock_literal("${name_hex}" name_literal)
    _tickflock_literal("${bytes_hex}" bytes_literal)
    _tickflock_literal("${gzipped_hex}" gzipped_literal)
    string(APPEND entries "    {${name_literal}, ${bytes_literal}, ${gzipped_literal}},\n")
  endforeach()
  file(WRITE "${out}/${function}.cpp"
       "#include \"${function}.hpp\"\ntickflock::Page ${function}() {\n  static const tickflock::PageFile files[] = {\n${entries}  };\n  return files;\n}\n")
endif()
