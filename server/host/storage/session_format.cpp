#include "server/host/storage/session_format.hpp"

#include <algorithm>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/pairs.hpp"
#include "server/host/room/projection.hpp"
#include "server/host/storage/match_format.hpp"

namespace tickflock::storage {
namespace {

Buffer read_notice(Bytes bytes, const Translation& translation) {
  Buffer notice(bytes.begin(), bytes.end());
  const auto& message = root_of<wire::ServerMessage>(notice);
  if (message.event() == nullptr) return notice;
  const Type& stored = translation.stored_type(message.event()->type(), Role::event);
  const Type* own = translation.place(stored);
  if (own == nullptr) return host::dropped_event_notice("the game no longer has it");
  Builder builder;
  const Buffer table = Translation::table(stored, *own, protocol::bytes_of(message.event()->bytes()));
  const auto event = protocol::put_record(builder, translation.own().index_of(*own), table);
  builder.Finish(wire::CreateServerMessage(builder, 0, event, 0, 0, 0, message.tick(), message.cause()));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace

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
                               session.told_dropped, claims, options, session.is_on_its_way_out);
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
  session.is_on_its_way_out = from.on_its_way_out();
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

SessionChanges::SessionChanges(const stored::Step& from, const Translation& translation)
    : ended_(copy_of(from.ended_sessions())) {
  for_each_table(from.sessions(),
                 [&](const stored::Session& each) { whole_.push_back(read_session(each, translation)); });
  for_each_table(from.progress(), [&](const stored::Progress& each) {
    Progress progress{each.player(),
                      each.last_command(),
                      each.notices_delivered(),
                      each.uncommon_notices(),
                      each.dropped(),
                      each.on_its_way_out(),
                      {}};
    for_each_table(each.new_notices(), [&](const stored::Values& notice) {
      progress.new_notices.push_back(read_notice(protocol::bytes_of(notice.bytes()), translation));
    });
    progress_.push_back(std::move(progress));
  });
}

void SessionChanges::apply_to(Sessions& sessions) const {
  for (const PlayerId player : ended_) sessions.erase(player);
  for (const host::SessionState& session : whole_) sessions.insert_or_assign(session.player, session);
  for (const Progress& progress : progress_) {
    const auto found = sessions.find(progress.player);
    require(found != sessions.end(), "it changes a session that it does not have");
    host::SessionState& session = found->second;
    session.notices.insert(session.notices.end(), progress.new_notices.begin(), progress.new_notices.end());
    const std::uint64_t newly_delivered = progress.notices_delivered - session.notices_delivered;
    require(newly_delivered <= session.notices.size(), "a session was delivered notices that it did not have");
    session.notices.erase(session.notices.begin(),
                          session.notices.begin() + static_cast<std::ptrdiff_t>(newly_delivered));
    session.notices_delivered = progress.notices_delivered;
    session.common_notice = session.notices_delivered + session.notices.size() - progress.uncommon_notices;
    session.last_command = progress.last_command;
    session.told_dropped = progress.told_dropped;
    session.is_on_its_way_out = progress.is_on_its_way_out;
  }
}

}  // namespace tickflock::storage
