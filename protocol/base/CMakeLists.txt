tickflock_library(base SOURCES secure_random.cpp text.cpp utf8.cpp)
