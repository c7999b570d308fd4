#include "client-sim/core/ticket.hpp"

#include <algorithm>
#include <tickflock/client.hpp>

#include "protocol/base/text.hpp"

namespace tickflock::client {
namespace {

constexpr const char* export_identifier = "TFs1";
/// Far above any real count, and far below where adding to one would wrap.
constexpr std::uint64_t max_command_number = std::uint64_t{1} << 52U;

/// Records can share their bytes, so `bytes_left` keeps a small export from making a huge queue.
bool import_command(const wire::Command& command, const std::shared_ptr<const Schema>& schema, CommandQueue& commands,
                    std::size_t& bytes_left) {
  std::vector<CommandQueue::Table> tables;
  for (const wire::Record* record : *command.components()) {
    const Bytes table = protocol::bytes_of(record->bytes());
    if (record->type() >= schema->types().size() || table.size() > bytes_left) return false;
    const Type& type = schema->types()[record->type()];
    if (type.role != Role::command || !detail::verify_table(type, table)) return false;
    bytes_left -= table.size();
    tables.emplace_back(&type, std::vector(table.begin(), table.end()));
  }
  commands.push(std::move(tables), schema);
  return true;
}

}  // namespace

std::vector<std::uint8_t> export_session(const Ticket& ticket, const CommandQueue& commands) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<wire::Command>> waiting;
  waiting.reserve(commands.size());
  for (std::size_t place = 0; place < commands.size(); ++place)
    waiting.push_back(commands.write(builder, place, *ticket.schema));
  const std::vector<std::uint8_t> secret(ticket.secret.begin(), ticket.secret.end());
  builder.Finish(wire::CreateExportedSessionDirect(builder, &secret, ticket.room.c_str(), ticket.player, ticket.epoch,
                                                   ticket.last_notice, ticket.attempt, commands.number_at(0) - 1,
                                                   &waiting, &ticket.schema->layout().bytes),
                 export_identifier);
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

std::string import_session(const std::vector<std::uint8_t>& bytes, Ticket& ticket, CommandQueue& commands) {
  constexpr const char* damaged = "cannot resume: the exported session is damaged, or is not one";
  const auto* exported = protocol::verified<wire::ExportedSession>(bytes);
  if (exported == nullptr || !flatbuffers::BufferHasIdentifier(bytes.data(), export_identifier)) return damaged;
  std::string problem;
  std::optional<Schema> schema = detail::parse_schema(protocol::bytes_of(exported->schema()), problem);
  const bool names_a_session = exported->secret()->size() == ticket.secret.size() && exported->player() != 0 &&
                               protocol::is_room_name(exported->room()->string_view());
  const bool is_within_limits =
      exported->commands()->size() <= Client::max_pending_commands && exported->last_applied() <= max_command_number;
  if (!schema || !names_a_session || !is_within_limits) return damaged;

  ticket = {{},
            exported->room()->str(),
            exported->player(),
            exported->epoch(),
            exported->last_notice(),
            exported->attempt(),
            std::make_shared<const Schema>(std::move(*schema))};
  std::ranges::copy(protocol::bytes_of(exported->secret()), ticket.secret.begin());
  commands.import(exported->last_applied(), exported->commands()->size());
  std::size_t bytes_left = bytes.size();
  for (const wire::Command* command : *exported->commands()) {
    if (!import_command(*command, ticket.schema, commands, bytes_left)) return damaged;
  }
  return {};
}

}  // namespace tickflock::client
