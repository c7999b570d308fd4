#pragma once

#include "server/host/inspector/requests.hpp"
#include "server/host/scheduler/live_room.hpp"

// Finding, reading and editing entities. All of these throw BadRequest.
namespace tickflock::admin {

/// The components, with what it takes to edit each field.
Json components_json(const Schema& schema);
Json search_entities(host::Room& room, const HttpRequest& request);
HttpResponse read_entity(host::LiveRoom& live, ecs::EntityId id, const HttpRequest& request);

Json set_field(host::Room& room, ecs::EntityId id, const HttpRequest& request);
Json destroy_entity(host::Room& room, ecs::EntityId id);

}  // namespace tickflock::admin
