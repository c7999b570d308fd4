#include "server/host/room/projection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/wire/messages.hpp"
#include "schema_generated.h"

namespace tickflock::host {

std::vector<std::uint8_t> project(const Schema& schema, std::uint16_t version) {
  const std::vector<Type>& types = schema.types();
  if (std::ranges::all_of(types, [&](const Type& type) { return can_read(version, type); }))
    return schema.layout().bytes;

  const std::unique_ptr<wire::GameSchemaT> projection = wire::UnPackGameSchema(schema.layout().bytes.data());
  for (std::size_t index = 0; index < types.size(); ++index) {
    if (can_read(version, types[index])) continue;
    projection->types[index] = std::make_unique<wire::TypeInfoT>();
    projection->types[index]->audience = wire::Audience::Server;
  }
  flatbuffers::FlatBufferBuilder builder;
  const Bytes bytes = protocol::finish(builder, wire::CreateGameSchema(builder, projection.get()));
  return {bytes.begin(), bytes.end()};
}

std::optional<Goodbye> why_too_old(const Schema& schema, std::uint16_t version) {
  for (const Type& type : schema.types()) {
    if (!type.replicated() || can_read(version, type)) continue;
    return Goodbye{Reason::version,
                   fmt::format("this game's {} needs protocol version {}, and the client speaks {}; update it",
                               type.name, type.layout.protocol, version)};
  }
  return std::nullopt;
}

void project_notice(const Schema& schema, std::uint16_t version, std::vector<std::uint8_t>& notice) {
  const wire::Record* event = flatbuffers::GetRoot<wire::ServerMessage>(notice.data())->event();
  if (event == nullptr || can_read(version, schema.types().at(event->type()))) return;
  notice = dropped_event_notice("the client is too old for it");
}

std::vector<std::uint8_t> dropped_event_notice(std::string_view why) {
  flatbuffers::FlatBufferBuilder builder;
  const auto refusal =
      wire::CreateRefusal(builder, 0, builder.CreateString("an event was dropped, because " + std::string(why)));
  const Bytes bytes = protocol::finish(builder, wire::CreateServerMessage(builder, refusal));
  return {bytes.begin(), bytes.end()};
}

}  // namespace tickflock::host
