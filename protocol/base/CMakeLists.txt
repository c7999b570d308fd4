tickflock_library(base SOURCES assert.cpp secure_random.cpp text.cpp utf8.cpp)
