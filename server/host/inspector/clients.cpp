#include "server/host/inspector/clients.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tickflock::admin {
namespace {

using host::Peer;
using host::Session;

/// One way in which a connection can be poor, and from which value a player notices that.
struct Trouble {
  std::string_view name;
  double (*of)(const Peer&);
  double noticeable;
};

double round_trip_of(const Peer& peer) { return to_milliseconds(peer.budget().round_trip()); }
double loss_of(const Peer& peer) { return peer.budget().loss(); }

double missed_share_of(const Peer& peer) {
  const host::InputCounts counts = peer.inputs() != nullptr ? peer.inputs()->counts() : host::InputCounts();
  return static_cast<double>(counts.missed) / static_cast<double>(std::max<std::uint64_t>(counts.due, 1));
}

constexpr std::array troubles{
    Trouble{"round_trip", round_trip_of, 150},
    Trouble{"loss", loss_of, 0.02},
    Trouble{"inputs_missed", missed_share_of, 0.02},
    Trouble{"behind", [](const Peer& peer) -> double { return peer.ticks_behind(); }, 10},
};

/// How many times as bad as noticeable its worst trouble is. It is 0 for all who are well, so that they keep their
/// order.
double trouble_of(const Session& session) {
  if (!session.peer) return 1;
  double worst = 0;
  for (const Trouble& trouble : troubles) worst = std::max(worst, trouble.of(*session.peer) / trouble.noticeable);
  return worst >= 1 ? worst : 0;
}

/// The highest come first.
using Rank = double (*)(const Session&);

template <double (*Of)(const Peer&)>
double if_connected(const Session& session) {
  return session.peer ? Of(*session.peer) : -1;
}

double bytes_sent_of(const Peer& peer) { return static_cast<double>(peer.traffic().bytes_sent); }
double bytes_received_of(const Peer& peer) { return static_cast<double>(peer.traffic().bytes_received); }

Rank rank_named(const std::string& name) {
  static const std::map<std::string, Rank> ranks{
      {"player", [](const Session&) { return 0.0; }},
      {"trouble", trouble_of},
      {"round_trip", if_connected<round_trip_of>},
      {"loss", if_connected<loss_of>},
      {"inputs_missed", if_connected<missed_share_of>},
      {"bytes_sent", if_connected<bytes_sent_of>},
      {"bytes_received", if_connected<bytes_received_of>},
      {"commands", [](const Session& session) { return static_cast<double>(session.last_command); }},
  };
  if (const auto found = ranks.find(name.empty() ? "player" : name); found != ranks.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(ranks.size());
  for (const auto& [known, rank] : ranks) names.push_back(known);
  throw BadRequest(fmt::format("sort must be one of {}", fmt::join(names, ", ")));
}

Json client_json(const Session& session) {
  Json client{{"player", session.player},
              {"account", session.account},
              {"connected", session.peer != nullptr},
              {"commands", session.last_command}};
  if (session.is_spectator()) client["spectator"] = true;
  if (!session.peer) return client;
  const Peer& peer = *session.peer;
  client["address"] = peer.transport().describe();
  client["round_trip_ms"] = rounded(round_trip_of(peer));
  client["loss"] = rounded(loss_of(peer));
  client["budget_bytes_per_second"] = std::round(peer.budget().bytes_per_second());
  client["bytes_sent"] = peer.traffic().bytes_sent;
  client["bytes_received"] = peer.traffic().bytes_received;
  if (const host::InputBuffer* inputs = peer.inputs()) {
    client["inputs"] = {
        {"due", inputs->counts().due}, {"missed", inputs->counts().missed}, {"buffer_ticks", rounded(inputs->depth())}};
  }
  Json& own = client["troubles"] = Json::array();
  for (const Trouble& trouble : troubles) {
    if (trouble.of(peer) >= trouble.noticeable) own.push_back(trouble.name);
  }
  return client;
}

}  // namespace

Json clients_json(const host::Room& room, const HttpRequest& request) {
  const std::uint64_t offset = whole_number(request, "offset", 0, std::numeric_limits<PlayerId>::max()).value_or(0);
  const std::uint64_t limit = whole_number(request, "limit", 1, max_page_size).value_or(default_page_size);
  const Rank rank = rank_named(parameter(request, "sort"));
  std::vector<std::pair<double, const Session*>> ranked;
  std::size_t troubled = 0;
  for (const Session* session : room.listed_sessions()) {
    ranked.emplace_back(rank(*session), session);
    troubled += trouble_of(*session) != 0 ? 1 : 0;
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  Json page = Json::array();
  for (std::uint64_t at = offset; at < ranked.size() && page.size() < limit; ++at)
    page.push_back(client_json(*ranked[at].second));
  return {{"total", ranked.size()}, {"troubled", troubled}, {"offset", offset}, {"clients", std::move(page)}};
}

}  // namespace tickflock::admin
