#include "client-sim/bots/match_flags.hpp"

#include <fmt/core.h>

#include <sstream>

#include "protocol/base/secure_random.hpp"
#include "protocol/base/text.hpp"
#include "protocol/wire/constants.hpp"
#include "server/cli/json.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::bots {
namespace {

constexpr std::size_t max_tokens_file_bytes = std::size_t{64} << 20U;

}  // namespace

Flags MatchFlags::flags() {
  Flags flags;
  flags.section("Matchmaking");
  flags.pairs("--match", options_, "Join through matchmaking with this room option; may be repeated");
  flags.choice("--matchmaking", kind_, {"", "join-or-create", "join", "create-private", "list"},
               "How; the last prints the public rooms that have those values, and joins none");
  flags.number("--party-size", party_size_, 1, protocol::max_party_size, "Bots that join together");
  flags.pairs("--join-option", join_options_, "One of each bot's join options; may be repeated");
  flags.toggle("--spectator", spectate_, "Take no seats");
  flags.section("Security");
  flags.text("--tokens-file", tokens_file_, "FILE", "A token for each bot, one on a line");
  return flags;
}

void MatchFlags::settle(std::size_t bots) {
  bots_ = bots;
  run_ = protocol::secure_random();
  if (kind_ == Kind::none && (!options_.empty() || party_size_ > 1)) kind_ = Kind::join_or_create;
  if (tokens_file_.empty()) return;
  std::istringstream lines(os::read_text_file("--tokens-file", tokens_file_, max_tokens_file_bytes));
  for (std::string token; lines >> token;) tokens_.push_back(token);
  if (const std::size_t needed = only_lists() ? 1 : bots; tokens_.size() < needed)
    throw os::UsageError(fmt::format("--tokens-file: it has {} tokens, and {} are needed", tokens_.size(), needed));
}

void MatchFlags::apply(std::size_t bot, ClientOptions& options) const {
  if (!tokens_.empty()) options.token = tokens_.at(bot);
  for (const auto& [name, value] : join_options_) options.join_options[name] = value;
  options.spectator = spectate_;
  if (kind_ == Kind::none) return;
  options.match = {static_cast<Matchmaking::Kind>(static_cast<int>(kind_) - 1), options_};
  if (party_size_ == 1) return;
  const std::size_t first = bot - (bot % party_size_);
  options.match->party = fmt::format("{:x}-{}", run_, first);
  options.match->party_size = static_cast<unsigned>(std::min(party_size_, bots_ - first));
}

std::string list_rooms(Network& network, const Endpoint& endpoint, const ClientOptions& options, bool as_json) {
  Client client(endpoint, options);
  for (; client.state() != Client::State::closed; network.run_until(Clock::now() + std::chrono::milliseconds(5)))
    client.update(Clock::now());
  if (client.goodbye().reason != Reason::left) throw std::runtime_error(client.goodbye().text);
  cli::Json list = cli::Json::array();
  std::string text = client.rooms().empty() ? "No public room is open with these values.\n" : "";
  for (const ListedRoom& room : client.rooms()) {
    list.push_back({{"name", room.name},
                    {"players", room.players},
                    {"capacity", room.capacity},
                    {"locked", room.locked},
                    {"options", room.options},
                    {"listing", room.listing}});
    text += fmt::format("{}  {} of {}{}", room.name, room.players, room.capacity, room.locked ? ", locked" : "");
    for (const TextMap* values : {&room.options, &room.listing}) {
      for (const auto& [name, value] : *values)
        text += fmt::format("  {}={}", protocol::printable(name), protocol::printable(value));
    }
    text += "\n";
  }
  return as_json ? cli::to_text(list) + "\n" : text;
}

}  // namespace tickflock::bots
