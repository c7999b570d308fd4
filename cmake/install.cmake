# What `cmake --install` writes. Every path is relative, so the result can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tickflock")
set(data_folder "${CMAKE_INSTALL_DATADIR}/tickflock")
get_property(libraries GLOBAL PROPERTY tickflock_libraries)
get_property(header_folders GLOBAL PROPERTY tickflock_header_folders)

if(TICKFLOCK_BOTS)
  install(TARGETS tickflock-bots)
endif()
if(TICKFLOCK_SERVER)
  install(TARGETS tickflock-server)
  install(FILES "${tickflock_pages}/tickflock.mjs" "${tickflock_pages}/tickflock.d.mts" DESTINATION "${data_folder}")
  get_property(web_files GLOBAL PROPERTY tickflock_web_files)
  list(POP_BACK web_files) # the library itself
  install(FILES ${web_files} DESTINATION "${data_folder}/web")

  configure_file(client-sim/web/npm/package.json.in installed/package.json @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/installed/package.json" client-sim/web/npm/README.md LICENSE
                "${tickflock_pages}/tickflock.mjs" "${tickflock_pages}/tickflock.d.mts"
          DESTINATION "${data_folder}/npm")

  file(RELATIVE_PATH prefix_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_PREFIX}")
  configure_file(tools/tickflock-new installed/tickflock-new @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/installed/tickflock-new" TYPE BIN)
endif()
install(PROGRAMS ${TICKFLOCK_OPENSSL_DLLS} TYPE BIN) # on Windows
if(TICKFLOCK_VIEWER)
  install(TARGETS tickflock-viewer)
endif()

set_target_properties(tickflock_ecs PROPERTIES EXPORT_NAME ecs)
install(TARGETS tickflock_ecs EXPORT tickflock-ecs-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS ${libraries} EXPORT tickflock-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
# As a file and not a target, since it runs where games are built, which may not be where the libraries run.
install(PROGRAMS $<TARGET_FILE:tickflock::generate> DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/tickflock" RENAME tickflock-generate)
install(DIRECTORY server/ecs/include/ ${header_folders} TYPE INCLUDE)

install(EXPORT tickflock-ecs-targets NAMESPACE tickflock:: DESTINATION "${cmake_folder}")
install(EXPORT tickflock-targets NAMESPACE tickflock:: DESTINATION "${cmake_folder}")
write_basic_package_version_file(tickflock-config-version.cmake COMPATIBILITY AnyNewerVersion)
# As 0 or 1, which if() reads alike whatever a project's policies are.
set(has_server 0)
set(has_bots 0)
if(TICKFLOCK_SERVER)
  set(has_server 1)
endif()
if(TICKFLOCK_BOTS)
  set(has_bots 1)
endif()
file(RELATIVE_PATH libexec_from_cmake "${CMAKE_INSTALL_FULL_LIBDIR}/cmake/tickflock" "${CMAKE_INSTALL_FULL_LIBEXECDIR}/tickflock")
file(RELATIVE_PATH data_from_cmake "${CMAKE_INSTALL_FULL_LIBDIR}/cmake/tickflock" "${CMAKE_INSTALL_FULL_DATADIR}/tickflock")
configure_file(cmake/tickflock-config.cmake.in installed/tickflock-config.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/installed/tickflock-config.cmake" "${PROJECT_BINARY_DIR}/tickflock-config-version.cmake"
              schemas/TickflockSchema.cmake schemas/tickflock.fbs server/host/transport/TickflockPage.cmake
              client-sim/c/TickflockNativeClient.cmake client-sim/c/exports.map client-sim/web/TickflockWebClient.cmake
        DESTINATION "${cmake_folder}")

install(FILES schemas/schema.fbs schemas/stored.fbs schemas/wire.fbs DESTINATION "${data_folder}/schemas")
install(DIRECTORY examples DESTINATION "${data_folder}")
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
