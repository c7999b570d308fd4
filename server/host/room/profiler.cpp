#include "server/host/room/profiler.hpp"

#include <utility>

namespace tickflock::host {

Profiler::~Profiler() {
  for (Session* session : roster_.listed()) {
    if (session->peer) session->peer->add_to(nullptr);
  }
}

// Both lists are in the order of the players.
void Profiler::follow_sessions() {
  auto known = clients_.begin();
  const auto forget_one = [&] {
    departed_ += known->second;
    known = clients_.erase(known);
  };
  for (Session* session : roster_.listed()) {
    while (known != clients_.end() && known->first < session->player) forget_one();
    known = clients_.try_emplace(known, session->player);
    if (session->peer) session->peer->add_to(&known->second);
    ++known;
  }
  while (known != clients_.end()) forget_one();
}

Duration Profiler::take_lap() {
  const Time now = Clock::now();
  return now - std::exchange(lap_start_, now);
}

void Profiler::lap(Phase phase) { in_this_turn(phase) += take_lap(); }

// Several threads may have worked at once, so their times give only the shares.
void Profiler::lap_for_connections() {
  const Duration whole = take_lap();
  Duration busy{};
  Duration in_transport{};
  for (auto& [player, client] : clients_) {
    busy += std::exchange(client.busy, {});
    in_transport += std::exchange(client.in_transport, {});
  }
  const double share = busy > Duration() ? to_seconds(in_transport) / to_seconds(busy) : 0;
  const Duration sending = from_seconds(to_seconds(whole) * share);
  in_this_turn(Phase::sending) += sending;
  in_this_turn(Phase::encoding) += whole - sending;
  lap(Phase::inspecting);
}

void Profiler::end_turn(bool has_ticked) {
  lap(Phase::other);
  const Times turn = std::exchange(this_turn_, {});
  if (!has_ticked) return;
  ++ticks_;
  for (std::size_t at = 0; at < turn.size(); ++at) times_.at(at) += turn.at(at);
}

ClientProfile Profiler::everyone() const {
  ClientProfile sum = departed_;
  for (const auto& [player, client] : clients_) sum += client;
  return sum;
}

const ClientProfile& Profiler::look_at(PlayerId player) {
  ClientProfile& client = clients_[player];
  client.keeps_events = true;
  return client;
}

}  // namespace tickflock::host
