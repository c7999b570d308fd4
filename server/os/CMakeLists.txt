tickflock_library(os SOURCES linux/interfaces.cpp linux/threads.cpp text_file.cpp PUBLIC tickflock_base)
