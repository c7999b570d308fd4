#pragma once

#include <stdexcept>
#include <string>

#include "client-sim/core/notice_queue.hpp"

// What the C++ classes share in turning a game's own types into the server's.
namespace tickflock::client {

inline void require_own(const Schema* own, const Type& type, const std::string& action) {
  if (own == nullptr || own->find(type.name) != &type)
    throw std::logic_error("cannot " + action + " " + type.name + ": set ClientOptions::schema to its game's");
}

/// Hands on the tables of those events that are of one of the game's own types.
inline ecs::Subscription listen_to(const Type& type, const detail::ReplicaData& data,
                                   ecs::detail::Signal<const Notice&>& events, std::function<void(Bytes)> handler) {
  require_own(data.own_schema, type, "listen to");
  return events.subscribe(
      [&data, own = data.own_schema->index_of(type), handler = std::move(handler)](const Notice& event) {
        if (data.bindings[own].type == event.type) handler(event.bytes);
      });
}

}  // namespace tickflock::client
