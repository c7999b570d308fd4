# tickflock_add_schema(<target> <game>.fbs)
#
# Makes <target>, a library that provides "<game>.hpp": the game's components, commands, events and contexts.
function(tickflock_add_schema target schema)
  get_filename_component(schema "${schema}" ABSOLUTE)
  get_filename_component(name "${schema}" NAME_WLE)
  find_program(TICKFLOCK_FLATC flatc REQUIRED)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  # Any schema beside this one may be included by it.
  get_filename_component(schema_folder "${schema}" DIRECTORY)
  file(GLOB neighbours "${schema_folder}/*.fbs")
  add_custom_command(
    OUTPUT "${folder}/${name}.hpp"
    BYPRODUCTS "${folder}/${name}.bfbs"
    COMMAND "${TICKFLOCK_FLATC}" --binary --schema --bfbs-comments --bfbs-builtins --no-warnings
            -I "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" -o "${folder}" "${schema}"
    COMMAND tickflock::generate "${schema}" "${folder}/${name}.bfbs" "${folder}/${name}.hpp"
    DEPENDS "${schema}" ${neighbours} tickflock::generate
    COMMENT "Generating ${name}.hpp"
    VERBATIM)
  add_library(${target} INTERFACE "${folder}/${name}.hpp")
  target_include_directories(${target} SYSTEM INTERFACE "${folder}")
  target_link_libraries(${target} INTERFACE tickflock::ecs tickflock::detail_schema)
endfunction()
