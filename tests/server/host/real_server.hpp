#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <lab.hpp>
#include <tickflock/client.hpp>
#include <tickflock/network.hpp>

#include "server/host/program/service.hpp"

// The real server, with its sockets and threads, in this process.
namespace tickflock::host {

using namespace std::chrono_literals;
using State = Client::State;

/// Makes an entity for each order, and throws for a negative one.
class CountSystem final : public ecs::ReactiveSystem<lab::Input> {
 public:
  explicit CountSystem(World<lab::Types>& world)
      : ReactiveSystem(world.input, ecs::added<lab::Order>()), world_(world) {}

 private:
  void execute(Batch orders) override {
    for (const Entity order : orders) {
      if (order.get<lab::Order>().number < 0) throw std::runtime_error("a bug in the game");
      world_.game.create(lab::Count{order.get<lab::Order>().number});
    }
  }

  World<lab::Types>& world_;
};

class RealServer : public ::testing::Test {
 protected:
  explicit RealServer(const std::string& data_dir = "") : service(program(), config(data_dir)) {}

  static detail::Program program() {
    return {"lab", "",
            detail::define_game<lab::Types>([](auto& world) { world.systems.template add<CountSystem>(world); })};
  }

  static Config config(const std::string& data_dir) {
    Config config{.bind = "127.0.0.1",
                  .port = 0,
                  .admin_port = 0,
                  .name = "test",
                  .threads = 3,
                  .gate = {.max_pending_handshakes = 4, .handshake_time = 3s}};
    config.saving = {.folder = data_dir, .interval = 1h};
    return config;
  }

  Endpoint endpoint(const std::string& scheme, const std::string& room = "") {
    return network.endpoint(scheme + "://127.0.0.1:" + std::to_string(service.port()) + "/" + room);
  }

  Client& join(const std::string& scheme, const std::string& room = "") {
    Client& client = clients.emplace_back(endpoint(scheme, room), ClientOptions{.schema = &lab::Types::schema()});
    EXPECT_TRUE(run_until([&] { return client.state() == State::playing; })) << client.goodbye().text;
    return client;
  }

  bool run_until(const std::function<bool()>& condition) {
    for (const Time end = Clock::now() + 30s; !condition(); network.run_until(Clock::now() + 2ms)) {
      if (Clock::now() > end) return false;
      for (Client& client : clients) client.update(Clock::now());
    }
    return true;
  }

  Service service;
  Network network;
  std::deque<Client> clients;
};

}  // namespace tickflock::host
