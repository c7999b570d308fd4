tickflock_library(cli
  SOURCES command_line.cpp flags.cpp text_file.cpp toml.cpp
  PUBLIC tickflock_protocol
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> tomlplusplus::tomlplusplus)
