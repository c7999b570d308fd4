// Customers of the bank who come, pay and go, and who tell of anything that a crash has lost or doubled.
#include <fmt/core.h>

#include <filesystem>
#include <list>
#include <tickflock/network.hpp>

#include "server/cli/command_line.hpp"
#include "tests/support/bank_customer.hpp"

namespace {

using namespace std::chrono_literals;
using namespace tickflock;

constexpr auto frame_time = 4ms;
constexpr double payments_per_second = 10;
constexpr double mean_stay_seconds = 10;
/// So that it ends even if its test has not.
constexpr auto max_time = 20min;
constexpr auto max_time_to_be_served = 60s;

struct Visitor {
  explicit Visitor(const Endpoint& endpoint) : client(endpoint, {.schema = &bank::Types::schema()}), customer(client) {}

  Client client;
  bank::Customer customer;
  bool wants_to_go = false, has_gone = false;
};

class Crowd {
 public:
  Crowd(std::string url, unsigned size, unsigned rooms) : url_(std::move(url)), size_(size), rooms_(rooms) {}

  /// Returns the first problem. They pay until there is such a file.
  std::string play(const std::string& stop_file) {
    Time end = Clock::now() + max_time;
    for (bool is_open = true; is_open || !visitors_.empty(); network_.run_until(Clock::now() + frame_time)) {
      if (is_open && std::filesystem::exists(stop_file)) {
        is_open = false;
        end = Clock::now() + max_time_to_be_served;
      }
      if (Clock::now() > end) return "a customer is never served";
      if (is_open && visitors_.size() < size_) add_visitor();
      for (Visitor& visitor : visitors_) {
        if (std::string problem = step(visitor, is_open); !problem.empty()) return problem;
      }
      visitors_.remove_if([](const Visitor& visitor) { return visitor.client.state() == Client::State::closed; });
    }
    return {};
  }

  std::uint64_t joins = 0, payments = 0, charges = 0, resumes = 0;

 private:
  void add_visitor() {
    const char* scheme = joins % 3 == 0 ? "ws" : "udp";
    const std::uint64_t room = joins++ % rooms_;
    visitors_.emplace_back(
        network_.endpoint(fmt::format("{}://{}/{}", scheme, url_, room == 0 ? "main" : fmt::format("room-{}", room))));
  }

  std::string step(Visitor& visitor, bool is_open) {
    visitor.client.update(Clock::now());
    if (visitor.has_gone) return {};
    if (const std::string& problem = visitor.customer.problem(); !problem.empty())
      return fmt::format("player {} of {}: {}", visitor.client.welcome().player, visitor.client.welcome().room,
                         problem);
    visitor.wants_to_go |= !is_open || random_.chance(to_seconds(frame_time) / mean_stay_seconds);
    if (!visitor.wants_to_go) {
      if (random_.chance(to_seconds(frame_time) * payments_per_second)) visitor.customer.pay();
    } else if (visitor.customer.is_served()) {
      payments += visitor.customer.account().paid;
      charges += visitor.customer.account().charged;
      resumes += visitor.client.stats().reconnects;
      visitor.client.leave();
      visitor.has_gone = true;
    }
    return {};
  }

  std::string url_;
  unsigned size_, rooms_;
  Random random_{1};
  Network network_;
  std::list<Visitor> visitors_;
};

}  // namespace

int main(int argc, char** argv) {
  return run_program("tickflock-bank-customers", [&] {
    std::uint16_t port = 0;
    unsigned size = 12;
    unsigned rooms = 1;
    std::string stop_file;
    Flags flags;
    flags.number("--port", port, 0, 65535, "Of the server, on this machine");
    flags.number("--customers", size, 1, 1000, "At a time");
    flags.number("--rooms", rooms, 1, 100, "That they share");
    flags.text("--until", stop_file, "FILE", "They pay until it exists");
    CommandLine command_line(flags, "tickflock-bank-customers", "Plays the bank, and checks every promise of saving.");
    if (!command_line.parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))) return 0;
    Crowd crowd(fmt::format("127.0.0.1:{}", port), size, rooms);
    const std::string problem = crowd.play(stop_file);
    fmt::print(R"({{"problem": "{}", "joins": {}, "payments": {}, "charges": {}, "resumes": {}}})", problem,
               crowd.joins, crowd.payments, crowd.charges, crowd.resumes);
    return problem.empty() ? 0 : 1;
  });
}
