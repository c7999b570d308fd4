#pragma once

#include <tickflock.h>

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "client-sim/c/catalogue.hpp"
#include "client-sim/c/errors.hpp"
#include "client-sim/c/values.hpp"
#include "client-sim/core/scene/director.hpp"
#include "client-sim/core/tracks.hpp"

// What the C API's opaque handles are.

struct tickflock_interpolator {
  tickflock_interpolator(tickflock_client& owner, std::vector<std::string> field_names);

  tickflock_client& client;
  std::vector<std::string> names;
  /// Why the server's present schema does not fit the names, or nothing.
  std::string problem;
  tickflock::client::Tracks tracks;
};

struct tickflock_client {
  tickflock_client(std::function<void()> poll_sockets, tickflock::Endpoint endpoint, tickflock::ClientOptions options);

  /// It owns the sockets' network, so it must outlive the session.
  std::function<void()> poll;
  tickflock::client::Session session;
  tickflock::c::Catalogue catalogue;
  std::list<tickflock_interpolator> interpolators;
  /// Null without the option `scene`.
  std::unique_ptr<tickflock::client::Director> scene;
  /// What the caller sees as the replica.
  tickflock::detail::ReplicaData* shown = &session.data;

  std::uint32_t kinds = 0;
  tickflock_handler handler = nullptr;
  void* user = nullptr;
  std::vector<tickflock::ecs::Subscription> subscriptions;
  /// How many calls of the handler are under way.
  unsigned handler_depth = 0;

  // What the getters return pointers to.
  tickflock_welcome welcome{};
  tickflock_goodbye goodbye{};
  tickflock_stats stats{};
  tickflock_replica replica{};
  tickflock_entity entity{};
  tickflock_room room{};
  std::vector<const char*> room_texts;
  std::vector<std::uint8_t> exported;
  /// A compound that has been read since the last update, and the bytes that it was read from.
  struct Compound {
    std::string bytes;
    tickflock::c::ValueStore store;
    tickflock_value value{};
  };
  /// By row and field.
  mutable std::map<std::pair<std::uint32_t, std::uint32_t>, Compound> compounds;
};

namespace tickflock::c {

/// What tickflock_connect() does on every platform, once that has an endpoint.
tickflock_status open(std::function<void()> poll, Endpoint endpoint, const tickflock_options& options,
                      tickflock_client** client, const Schema* schema = nullptr);

/// Copies what the options ask of the lobby. Returns what is wrong with them, or nothing.
std::string read_lobby_options(const tickflock_options& options, ClientOptions& own);

/// Nothing if it is not a time that the clock could have given.
std::optional<Time> time_of(double seconds);

/// Like guard(), for a call that would pull the session from under a handler.
template <class Body>
tickflock_status outside_handler(const tickflock_client* client, Body body) noexcept {
  if (client != nullptr && client->handler_depth != 0)
    return fail(TICKFLOCK_WRONG_STATE,
                "a handler cannot update, draw, close, join anew or destroy; do it once the update has returned");
  return guard({client}, body);
}

}  // namespace tickflock::c
