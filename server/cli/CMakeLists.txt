tickflock_library(cli
  SOURCES command_line.cpp flags.cpp toml.cpp
  PUBLIC tickflock_os
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> tomlplusplus::tomlplusplus)
