# tickflock_add_schema(<target> <game>.fbs)
#
# Makes <target>, a library that provides "<game>.hpp": the game's components, commands, events and contexts.
# The same types for TypeScript and C# are beside it, in <target>/<game>.d.ts and <game>.cs of the current binary folder.
function(tickflock_add_schema target schema)
  get_filename_component(schema "${schema}" ABSOLUTE)
  get_filename_component(name "${schema}" NAME_WLE)
  find_program(TICKFLOCK_FLATC flatc REQUIRED)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  set(sources "")
  get_filename_component(root "${schema}" DIRECTORY)
  _tickflock_list_schemas("${schema}" "${root}" sources)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  add_custom_command(
    OUTPUT "${folder}/${name}.hpp"
    BYPRODUCTS "${folder}/${name}.bfbs" "${folder}/${name}.d.ts" "${folder}/${name}.cs"
    COMMAND "${TICKFLOCK_FLATC}" --binary --schema --bfbs-comments --bfbs-builtins --no-warnings
            -I "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" -o "${folder}" "${schema}"
    COMMAND tickflock::generate "${schema}" "${folder}/${name}.bfbs" "${folder}/${name}.hpp" "${folder}/${name}.d.ts"
            "${folder}/${name}.cs"
    DEPENDS "${schema}" ${sources} tickflock::generate
    COMMENT "Generating ${name}.hpp"
    VERBATIM)
  add_library(${target} INTERFACE "${folder}/${name}.hpp")
  target_include_directories(${target} SYSTEM INTERFACE "${folder}")
  target_link_libraries(${target} INTERFACE tickflock::ecs tickflock::detail_schema)
endfunction()

# Appends a schema, and all that it includes from beside it or from `root`, to a list.
function(_tickflock_list_schemas schema root list)
  if(NOT EXISTS "${schema}" OR schema IN_LIST ${list})
    return()
  endif()
  list(APPEND ${list} "${schema}")
  file(READ "${schema}" text)
  string(REGEX MATCHALL "include[ \t]*\"[^\"]+\"" includes "${text}")
  get_filename_component(folder "${schema}" DIRECTORY)
  foreach(include IN LISTS includes)
    string(REGEX REPLACE ".*\"(.+)\"" "\\1" name "${include}")
    foreach(base "${folder}" "${root}")
      get_filename_component(path "${name}" ABSOLUTE BASE_DIR "${base}")
      _tickflock_list_schemas("${path}" "${root}" ${list})
    endforeach()
  endforeach()
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()
