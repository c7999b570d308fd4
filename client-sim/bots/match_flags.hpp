#pragma once

#include <string>
#include <tickflock/client.hpp>
#include <tickflock/flags.hpp>
#include <tickflock/network.hpp>
#include <vector>

namespace tickflock::bots {

/// The flags with which bots find their rooms.
class MatchFlags {
 public:
  /// A game may have had a flag of such a name before the engine did, so these give way to the game's.
  [[nodiscard]] Flags flags();
  /// Call once the flags are read. Throws UsageError.
  void settle(std::size_t bots);

  [[nodiscard]] bool only_lists() const { return kind_ == Kind::list; }
  [[nodiscard]] bool has_tokens() const { return !tokens_file_.empty(); }
  /// Adds what this bot asks of the lobby.
  void apply(std::size_t bot, ClientOptions& options) const;

 private:
  /// After the first, as in Matchmaking::Kind.
  enum class Kind : std::uint8_t { none, join_or_create, join, create_private, list };

  Kind kind_ = Kind::none;
  TextMap options_, join_options_;
  std::size_t party_size_ = 1, bots_ = 0;
  bool spectate_ = false;
  std::string tokens_file_;
  std::vector<std::string> tokens_;
  /// So that no other run's parties have the same names.
  std::uint64_t run_ = 0;
};

/// Asks for the list that the options describe, and gives it as lines or as JSON. Throws std::runtime_error.
std::string list_rooms(Network& network, const Endpoint& endpoint, const ClientOptions& options, bool as_json);

}  // namespace tickflock::bots
