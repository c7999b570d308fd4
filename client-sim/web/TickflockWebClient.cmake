# tickflock_add_web_client(<target> SCHEMA <schema target> HEADER <header> SET_UP <function> OUTPUT <file>
#                          [SOURCES <files>...])
#
# Makes <target>, which writes <file>: tickflock.mjs with a game's shared systems inside, so that a page can predict.
# <function>, which <header> declares, takes the game's World and adds those systems to it. <files> are the other
# sources that they need, if any. Its types for TypeScript are <target>/tickflock.d.mts of the current binary folder.
# It takes clang for wasm32-wasi, which TICKFLOCK_WASM_CXX can name.
function(tickflock_add_web_client target)
  cmake_parse_arguments(arg "" "SCHEMA;HEADER;SET_UP;OUTPUT" "SOURCES" ${ARGN})
  foreach(needed SCHEMA HEADER SET_UP OUTPUT)
    if(NOT arg_${needed})
      message(FATAL_ERROR "tickflock_add_web_client(${target}) needs ${needed}")
    endif()
  endforeach()
  # The engine's part: its object file, the flags that link that, and the module without a game.
  get_property(engine GLOBAL PROPERTY tickflock_web_files)
  get_property(engine_targets GLOBAL PROPERTY tickflock_web_targets)
  _tickflock_find_wasm_compiler(found)
  if(NOT found OR NOT engine)
    message(FATAL_ERROR "${target} needs a clang that builds for wasm32-wasi. On Debian, install clang-19 lld-19 "
                        "wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32")
  endif()
  list(POP_FRONT engine engine_object link_flags library)
  string(REGEX REPLACE "mjs$" "d.mts" types "${library}")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  _tickflock_write_rules("${folder}/rules.cpp" "${arg_HEADER}" "${arg_SET_UP}")

  # These come after clang's own folders, since one of them may also hold this machine's C library.
  set(includes "$<TARGET_PROPERTY:${arg_SCHEMA},INTERFACE_INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:tickflock::core,INTERFACE_INCLUDE_DIRECTORIES>")
  set(objects "")
  foreach(source IN LISTS arg_SOURCES ITEMS "${folder}/rules.cpp")
    get_filename_component(source "${source}" ABSOLUTE)
    list(LENGTH objects number)
    list(APPEND objects "${folder}/${number}.o")
    add_custom_command(
      OUTPUT "${folder}/${number}.o"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${TICKFLOCK_WASM_CXX}" ${_tickflock_wasm_flags} "-idirafter$<JOIN:${includes},;-idirafter>"
              -MD -MF "${folder}/${number}.d" -MT "${folder}/${number}.o" -c "${source}" -o "${folder}/${number}.o"
      DEPENDS "${source}" ${arg_SCHEMA}
      DEPFILE "${folder}/${number}.d"
      COMMENT "Building the shared systems of ${target} as WebAssembly"
      COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  add_custom_command(
    OUTPUT "${output}"
    BYPRODUCTS "${folder}/tickflock.d.mts"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${types}" "${folder}"
    COMMAND "${TICKFLOCK_WASM_CXX}" "@${link_flags}" "${engine_object}" ${objects} -o "${folder}/core.wasm"
    COMMAND "${CMAKE_COMMAND}" "-Dlibrary=${library}" "-Dcore=${folder}/core.wasm" "-Doutput=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${objects} "${engine_object}" "${link_flags}" "${library}" ${engine_targets}
    VERBATIM)
  add_custom_target(${target} DEPENDS "${output}")
endfunction()

# Sets TICKFLOCK_WASM_CXX, `result` to whether it works, and _tickflock_wasm_flags to what it compiles with.
function(_tickflock_find_wasm_compiler result)
  find_program(TICKFLOCK_WASM_CXX NAMES clang++-19 clang++ DOC "A clang that can build for wasm32-wasi")
  set(_tickflock_wasm_flags --target=wasm32-wasi -std=c++20 -O2 -mbulk-memory -mnontrapping-fptoint -DNDEBUG -ffp-contract=off PARENT_SCOPE)
  set(failed TRUE)
  if(TICKFLOCK_WASM_CXX)
    file(CONFIGURE OUTPUT probe.cpp CONTENT "#include <string>\nstd::string probe(64, 'x');\n")
    execute_process(COMMAND "${TICKFLOCK_WASM_CXX}" --target=wasm32-wasi -mexec-model=reactor -fno-exceptions probe.cpp -o probe.wasm
                    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The command above runs this file as a script. The library holds its core as one string in base64, which is replaced.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  execute_process(COMMAND base64 --wrap=0 "${core}" OUTPUT_VARIABLE encoded COMMAND_ERROR_IS_FATAL ANY)
  file(READ "${library}" text)
  string(FIND "${text}" "\"AGFzbQ" start) # how every WebAssembly module begins
  if(start EQUAL -1)
    message(FATAL_ERROR "${library} has no WebAssembly module in it")
  endif()
  math(EXPR start "${start} + 1")
  string(SUBSTRING "${text}" 0 ${start} before)
  string(SUBSTRING "${text}" ${start} -1 rest)
  string(FIND "${rest}" "\"" end)
  string(SUBSTRING "${rest}" ${end} -1 after)
  file(WRITE "${output}" "${before}${encoded}${after}")
endif()
