#include "server/host/storage/save_format.hpp"

#include <algorithm>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/pairs.hpp"
#include "server/host/storage/match_format.hpp"

namespace tickflock::storage {
namespace {

constexpr std::size_t session_overhead_bytes = 160;
constexpr std::size_t notice_overhead_bytes = 32;

std::size_t save_size(const host::RoomState& state, const Schema& schema) {
  std::size_t bytes = stored_size(state.simulation) + schema.layout().bytes.size() + session_overhead_bytes;
  for (const host::SessionState& session : state.sessions) {
    bytes += session_overhead_bytes + session.account.size();
    if (const auto& own = session.introduction)
      bytes +=
          own->options.size() + protocol::text_bytes(own->claims) + ((1 + own->claims.size()) * notice_overhead_bytes);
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
  const host::Introduction* introduction = session.introduction.get();
  const auto claims = introduction != nullptr ? protocol::put_pairs(builder, introduction->claims) : 0;
  const auto options = introduction != nullptr ? write_options(builder, introduction->options) : 0;
  return stored::CreateSession(builder, session.player, key, account, session.last_command, session.notices_delivered,
                               builder.CreateVector(notices), session.epoch, session.common_notice, session.spectator,
                               session.told_dropped, claims, options);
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
  host::SessionState session{from.player(),
                             {},
                             from.account()->str(),
                             from.last_command(),
                             from.notices_delivered(),
                             {},
                             from.epoch(),
                             from.common_notice(),
                             from.spectator(),
                             from.dropped()};
  // A claim that is no string is written as JSON, which can be several times as long as in its token.
  require(protocol::text_bytes(from.claims()) <= 8 * protocol::max_token_bytes, "a session's claims are too long");
  if (from.claims() != nullptr || from.options() != nullptr) {
    session.introduction = std::make_shared<const host::Introduction>(host::Introduction{
        protocol::read_pairs(from.claims()), read_options(from.options(), Role::join_options, translation)});
  }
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
  const auto closing = state.closing ? builder.CreateString(*state.closing) : 0;
  builder.Finish(stored::CreateSave(builder, own_schema, world, state.last_player, state.last_arrival,
                                    builder.CreateVector(sessions), inputs, static_cast<std::uint16_t>(state.tick_rate),
                                    state.world_size, static_cast<stored::Access>(state.access), state.kept, closing));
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
                        save.world_size(),
                        static_cast<host::Access>(save.access()),
                        save.kept()};
  require(save.access() <= stored::Access::MAX, "its room is found in no known way");
  if (save.closing() != nullptr) state.closing = save.closing()->str();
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
