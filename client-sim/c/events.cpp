// The part of the C API that calls the handler.
#include "client-sim/c/handle.hpp"
#include "client-sim/c/values.hpp"

using namespace tickflock;
using namespace tickflock::c;

namespace {

void tell(tickflock_client& client, const tickflock_event& event) {
  // A handler that is written in C++ may throw, though it should not.
  const auto on_return = [](tickflock_client* own) { --own->handler_depth; };
  const std::unique_ptr<tickflock_client, decltype(on_return)> under_way(&client, on_return);
  ++client.handler_depth;
  client.handler(client.user, &event);
}

void tell_of_entity(tickflock_client& client, std::uint32_t kind, Replica::Entity entity,
                    std::uint64_t components = 0) {
  tell(client, {.kind = kind, .row = entity.index(), .id = entity.id().value, .components = components});
}

void tell_text(tickflock_client& client, std::uint32_t kind, std::string_view text, std::uint64_t command = 0) {
  const tickflock_value value = text_value(0, text);
  tell(client, {.kind = kind, .command = command, .value_count = 1, .values = &value});
}

void tell_of_event(tickflock_client& client, const Type& type, Bytes table) {
  const auto number = static_cast<std::uint32_t>(client.catalogue.schema->index_of(type));
  const tickflock_type& listed = client.catalogue.types[number];
  std::vector<tickflock_value> values;
  values.reserve(listed.field_count);
  ValueStore store;
  for (std::uint32_t at = 0; at < listed.field_count; ++at) {
    const detail::Value value = detail::read_field(type.fields[at], table);
    values.push_back(store.add(client.catalogue, listed.first_field + at, detail::tree_of(type.fields[at], value)));
  }
  tell(client,
       {.kind = TICKFLOCK_ON_EVENT, .type = number, .value_count = listed.field_count, .values = values.data()});
}

}  // namespace

// Only what is asked for is subscribed to, so that a caller who reads in bulk pays nothing for each change.
tickflock_status tickflock_listen(tickflock_client* client, uint32_t kinds, tickflock_handler handler, void* user) {
  return guard({client}, [&] {
    tickflock_client& own = *client;
    client::Session& session = own.session;
    own.subscriptions.clear();
    own.kinds = kinds;
    own.handler = handler;
    own.user = user;
    const auto on = [&](std::uint32_t kind, auto& signal, auto forward) {
      if (handler != nullptr && (kinds & kind) != 0) own.subscriptions.push_back(signal.subscribe(forward));
    };
    on(TICKFLOCK_ON_STATE, session.state_changed, [&own](Client::State) { tell(own, {.kind = TICKFLOCK_ON_STATE}); });
    on(TICKFLOCK_ON_WELCOME, session.welcomed, [&own] { tell(own, {.kind = TICKFLOCK_ON_WELCOME}); });
    on(TICKFLOCK_ON_APPLIED, session.applied,
       [&own](std::uint64_t command, Duration) { tell(own, {.kind = TICKFLOCK_ON_APPLIED, .command = command}); });
    on(TICKFLOCK_ON_REFUSAL, session.refused,
       [&own](std::uint64_t command, std::string_view why) { tell_text(own, TICKFLOCK_ON_REFUSAL, why, command); });
    on(TICKFLOCK_ON_ANNOUNCEMENT, session.announced,
       [&own](std::string_view text) { tell_text(own, TICKFLOCK_ON_ANNOUNCEMENT, text); });
    on(TICKFLOCK_ON_EVENT, own.scene ? own.scene->event_shown : session.event_received,
       [&own](const client::Notice& event) { tell_of_event(own, *event.type, event.bytes); });
    on(TICKFLOCK_ON_ADD, own.shown->added,
       [&own](Replica::Entity entity) { tell_of_entity(own, TICKFLOCK_ON_ADD, entity); });
    on(TICKFLOCK_ON_CHANGE, own.shown->changed, [&own](Replica::Entity entity, Replica::Changes changes) {
      tell_of_entity(own, TICKFLOCK_ON_CHANGE, entity, detail::ReplicaData::bits_of(changes));
    });
    on(TICKFLOCK_ON_REMOVE, own.shown->removed,
       [&own](Replica::Entity entity) { tell_of_entity(own, TICKFLOCK_ON_REMOVE, entity); });
    return TICKFLOCK_OK;
  });
}
