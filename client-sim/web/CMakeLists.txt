# Builds the pages from a copy, so that nothing is written into the sources. The results are in ${tickflock_pages}.
find_program(TICKFLOCK_NPM npm REQUIRED)
find_program(TICKFLOCK_NODE NAMES node nodejs REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/* shared/* game/* inspector/*)
file(GLOB settings *.mjs *.json)
set(copy "${CMAKE_CURRENT_BINARY_DIR}/copy/client-sim/web")
set(wire_schemas "${PROJECT_SOURCE_DIR}/schemas/wire.fbs" "${PROJECT_SOURCE_DIR}/schemas/schema.fbs")
file(MAKE_DIRECTORY "${copy}" "${copy}/../../schemas")

add_custom_command(
  OUTPUT packages.stamp
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/package.json" "${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json" "${copy}"
  COMMAND "${TICKFLOCK_NPM}" --prefix "${copy}" ci --prefer-offline --no-audit --no-fund --ignore-scripts --loglevel=error
  COMMAND "${CMAKE_COMMAND}" -E touch packages.stamp
  DEPENDS package-lock.json
  COMMENT "Installing the web client's packages"
  VERBATIM)

set(copy_folders "")
foreach(folder lib shared game inspector)
  list(APPEND copy_folders COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" "${copy}/${folder}")
endforeach()
set(pages "${CMAKE_CURRENT_BINARY_DIR}/pages")
add_custom_command(
  OUTPUT "${pages}/tickflock.mjs"
  ${copy_folders}
  COMMAND "${CMAKE_COMMAND}" -E copy ${settings} "${copy}"
  COMMAND "${CMAKE_COMMAND}" -E copy ${wire_schemas} "${copy}/../../schemas"
  COMMAND "${CMAKE_COMMAND}" -E chdir "${copy}" "${TICKFLOCK_NODE}" build.mjs "${pages}"
  DEPENDS packages.stamp ${sources} ${settings} ${wire_schemas}
  COMMENT "Building the web pages"
  VERBATIM)
add_custom_target(tickflock_pages DEPENDS "${pages}/tickflock.mjs")
set(tickflock_pages "${pages}" PARENT_SCOPE)
