#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include <csignal>

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  spdlog::set_level(spdlog::level::off);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return RUN_ALL_TESTS();
}
