tickflock_library(secure SOURCES dtls.cpp tcp_stream.cpp tls.cpp PUBLIC tickflock_wire PRIVATE OpenSSL::SSL
                  "$<$<PLATFORM_ID:Windows>:ws2_32;mswsock>")
