# Builds the pages from a copy, so that nothing is written into the sources. The results are in ${tickflock_pages}.
# Every server has the inspector, which takes only npm. The library and the game's page also take the WebAssembly core.
find_program(TICKFLOCK_NPM npm REQUIRED)
find_program(TICKFLOCK_NODE NAMES node nodejs REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/* shared/* game/* inspector/*)
file(GLOB settings *.mjs *.json)
set(copy "${CMAKE_CURRENT_BINARY_DIR}/copy")
file(MAKE_DIRECTORY "${copy}")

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
add_custom_command(
  OUTPUT copy.stamp
  COMMAND "${CMAKE_COMMAND}" -E chdir "${copy}" "${CMAKE_COMMAND}" -E rm -rf lib shared game inspector
  ${copy_folders}
  COMMAND "${CMAKE_COMMAND}" -E copy ${settings} "${copy}"
  COMMAND "${CMAKE_COMMAND}" -E touch copy.stamp
  DEPENDS packages.stamp ${sources} ${settings}
  VERBATIM)

set(pages "${CMAKE_CURRENT_BINARY_DIR}/pages")
set(tickflock_pages "${pages}" PARENT_SCOPE)
set(build "${CMAKE_COMMAND}" -E chdir "${copy}" "${TICKFLOCK_NODE}" build.mjs)
add_custom_command(
  OUTPUT "${pages}/inspector/main.js"
  COMMAND ${build} inspector "${pages}"
  DEPENDS copy.stamp
  COMMENT "Building the inspector's page"
  VERBATIM)
add_custom_target(tickflock_inspector DEPENDS "${pages}/inspector/main.js")

include(TickflockWebClient.cmake)
add_subdirectory(core)
if(tickflock_wasm)
  add_custom_command(
    OUTPUT "${pages}/tickflock.mjs" "${pages}/tickflock.d.mts"
    COMMAND ${build} game "${pages}" "${tickflock_wasm}"
    DEPENDS tickflock_inspector copy.stamp tickflock_wasm "${tickflock_wasm}"
    COMMENT "Building tickflock.mjs and the game's page"
    VERBATIM)
  add_custom_target(tickflock_pages DEPENDS "${pages}/tickflock.mjs")
elseif(PROJECT_IS_TOP_LEVEL)
  message(FATAL_ERROR "The mover game's page needs a clang that builds for wasm32-wasi. Install the web_packages of "
                      ".ci/packages.sh, or set TICKFLOCK_SERVER=OFF to build only the client libraries.")
endif()
