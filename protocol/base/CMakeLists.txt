tickflock_library(base SOURCES assert.cpp maths.cpp secure_random.cpp text.cpp utf8.cpp PRIVATE $<$<PLATFORM_ID:Windows>:bcrypt>)
# A replay or a prediction is exact only if a * b + c is never fused, which some processors would otherwise do. Every
# game links this.
target_compile_options(tickflock_base PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
