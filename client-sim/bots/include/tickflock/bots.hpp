#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/client.hpp>
#include <tickflock/flags.hpp>
#include <tickflock/random.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace tickflock {

/// How one bot plays.
class Behaviour {
 public:
  Behaviour() = default;
  Behaviour(const Behaviour&) = delete;
  Behaviour& operator=(const Behaviour&) = delete;
  virtual ~Behaviour() = default;

  /// The view to join with; by default the whole world.
  [[nodiscard]] virtual std::optional<Rect> view() const { return std::nullopt; }
  /// Fields of the game's table of join options.
  [[nodiscard]] virtual TextMap options_to_join_with() const { return {}; }
  /// Once, when this bot has joined. An exception fails the run with its message.
  virtual void start(Client& /*client*/) {}
  /// Every few milliseconds once all have joined, with the seconds since then.
  virtual void play(Client& client, double seconds) = 0;
};

/// A load-testing program for one game, with every flag, check and report of tickflock-bots.
class Bots {
 public:
  /// The settings that a game may choose defaults for.
  struct Plan {
    std::size_t bots = 10;
    Duration warm_up{}, duration = std::chrono::seconds(10);
    double verify_percent = 100;
    std::uint64_t seed = 1;
  };
  using Given = std::function<bool(const std::string& flag)>;
  using Cell = std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string>;
  using Row = std::vector<std::pair<std::string, Cell>>;

  Bots(std::string name, std::string description, const Schema& schema)
      : name_(std::move(name)), description_(std::move(description)), schema_(schema) {
    flags.section("Game");
  }

  Flags flags;
  /// Optional. Runs once the flags are read, and is told which were given, such as "--bots".
  /// It throws std::invalid_argument for a wrong combination.
  std::function<void(Plan&, const Given&)> prepare;
  /// Optional. How --dump shows an entity; by default a column for each field.
  std::function<Row(Replica::Entity)> describe;
  /// Optional. The game's own figures for the report, asked for once the bots have left.
  std::function<Row()> figures;

  /// Returns main()'s status. `make` is called for each bot with its number, from 0, and its own random numbers.
  int run(int argc, char** argv,
          const std::function<std::unique_ptr<Behaviour>(std::size_t bot, Random random)>& make) const;

 private:
  std::string name_, description_;
  const Schema& schema_;
};

}  // namespace tickflock
