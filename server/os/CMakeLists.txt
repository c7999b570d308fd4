tickflock_library(os SOURCES interfaces.cpp text_file.cpp threads.cpp PUBLIC tickflock_base)
