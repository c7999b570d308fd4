#include "server/host/storage/save_format.hpp"

#include <algorithm>

#include "server/host/storage/world_format.hpp"

namespace tickflock::storage {
namespace {

constexpr std::size_t session_overhead_bytes = 160;
constexpr std::size_t notice_overhead_bytes = 32;

std::size_t save_size(const host::RoomState& state, const Schema& schema) {
  std::size_t bytes = stored_size(state.simulation) + schema.layout().bytes.size() + session_overhead_bytes;
  for (const host::SessionState& session : state.sessions) {
    bytes += session_overhead_bytes + session.account.size();
    for (const Buffer& notice : session.notices) bytes += notice_overhead_bytes + notice.size();
  }
  check_frame_size(bytes);
  return bytes;
}

flatbuffers::Offset<stored::Session> write_session(Builder& builder, const host::SessionState& session) {
  std::vector<flatbuffers::Offset<stored::Values>> notices;
  notices.reserve(session.notices.size());
  for (const Buffer& notice : session.notices) notices.push_back(stored::CreateValuesDirect(builder, &notice));
  const auto key = put_bytes(builder, session.key);
  const auto account = builder.CreateString(session.account);
  return stored::CreateSession(builder, session.player, key, account, session.last_command, session.notices_delivered,
                               builder.CreateVector(notices), session.epoch, session.common_notice);
}

Buffer read_notice(Bytes bytes, const Translation& translation) {
  Buffer notice(bytes.begin(), bytes.end());
  const auto& message = root_of<wire::ServerMessage>(notice);
  if (message.event() == nullptr) return notice;
  const Type& stored = translation.stored_type(message.event()->type(), Role::event);
  Builder builder;
  if (const Type* own = translation.place(stored)) {
    const Buffer table = Translation::table(stored, *own, protocol::bytes_of(message.event()->bytes()));
    const auto event = protocol::put_record(builder, translation.own().index_of(*own), table);
    builder.Finish(wire::CreateServerMessage(builder, 0, event, 0, 0, 0, message.tick(), message.cause()));
  } else {
    // Notices are counted, so something has to take its place.
    builder.Finish(wire::CreateServerMessage(
        builder, wire::CreateRefusalDirect(builder, 0, "an event was dropped, because the game no longer has it")));
  }
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

host::SessionState read_session(const stored::Session& from, const Translation& translation) {
  host::SessionState session{
      from.player(),       {}, from.account()->str(), from.last_command(), from.notices_delivered(), {}, from.epoch(),
      from.common_notice()};
  require(from.key()->size() == session.key.size(), "a session has no key");
  std::ranges::copy(protocol::bytes_of(from.key()), session.key.begin());
  for (const stored::Values* notice : *from.notices())
    session.notices.push_back(read_notice(protocol::bytes_of(notice->bytes()), translation));
  return session;
}

}  // namespace

Contents::Contents(const Format& format, flatbuffers::DetachedBuffer finished) : frame(std::move(finished)) {
  std::uint64_t chain = 0;
  for (const Header& header : {file_header(format), frame_header({frame.data(), frame.size()}, chain)})
    head.insert(head.end(), header.begin(), header.end());
}

Contents write_save(const host::RoomState& state, const Schema& schema) {
  Builder builder(save_size(state, schema));
  const auto own_schema = put_bytes(builder, schema.layout().bytes);
  const auto world = write_world(builder, state.simulation);
  std::vector<flatbuffers::Offset<stored::Session>> sessions;
  sessions.reserve(state.sessions.size());
  for (const host::SessionState& session : state.sessions) sessions.push_back(write_session(builder, session));
  const auto inputs = write_inputs(builder, state.inputs);
  builder.Finish(stored::CreateSave(builder, own_schema, world, state.last_player, state.last_arrival,
                                    builder.CreateVector(sessions), inputs, static_cast<std::uint16_t>(state.tick_rate),
                                    state.world_size));
  return {save_format, builder.Release()};
}

host::RoomState read_save(std::istream& in, const Schema& schema, std::set<std::string>* discarded) {
  const Buffer frame = FrameReader(in, save_format).only();
  const auto& save = root_of<stored::Save>(frame);
  const Translation translation(protocol::bytes_of(save.schema()), schema, discarded);
  host::RoomState state{read_world(*save.world(), translation),
                        save.last_player(),
                        save.last_arrival(),
                        {},
                        {},
                        save.tick_rate(),
                        save.world_size()};
  read_inputs(save.inputs(), translation, state.inputs);
  PlayerId before = 0;
  std::set<host::SessionKey> keys;
  for (const stored::Session* from : *save.sessions()) {
    const host::SessionState& session = state.sessions.emplace_back(read_session(*from, translation));
    require(session.player > before && session.player <= state.last_player && keys.insert(session.key).second,
            "a session is repeated or out of order");
    before = session.player;
  }
  return state;
}

Contents write_identity(const std::string& pem) {
  Builder builder;
  builder.Finish(stored::CreateIdentity(builder, builder.CreateString(pem)));
  return {identity_format, builder.Release()};
}

std::string read_identity(std::istream& in) {
  return root_of<stored::Identity>(FrameReader(in, identity_format).only()).pem()->str();
}

}  // namespace tickflock::storage
