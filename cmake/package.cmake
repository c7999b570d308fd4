# One .deb of everything that is installed. It depends on what building a game needs, as well as on what the programs load.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Tickflock project")
set(CPACK_PACKAGE_DESCRIPTION "The demo server, its load-testing bots, and the C++ libraries for building a game of your own.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "flatbuffers-compiler, libfmt-dev, libqrencode-dev, libspdlog-dev, libssl-dev, libtomlplusplus-dev, prometheus-cpp-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.25), g++ (>= 4:12), libgtest-dev, make")
include(CPack)
