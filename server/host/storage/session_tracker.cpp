#include "server/host/storage/session_tracker.hpp"

#include <algorithm>

#include "protocol/base/assert.hpp"
#include "server/host/storage/session_format.hpp"

namespace tickflock::storage {

SessionTracker::Summary::Summary(const host::Session& session)
    : player(session.player),
      told_dropped(session.told_dropped),
      is_on_its_way_out(session.is_on_its_way_out()),
      last_command(session.last_command),
      last_notice(session.notices.last()),
      common_notice(session.common_notice()),
      hand_overs(session.hand_overs) {}

SessionTracker::SessionTracker(const host::Room& room) : room_(room) {
  for (const host::Session* session : room.listed_sessions())
    known_.push_back({Summary(*session), session->notices.delivered()});
}

bool SessionTracker::has_news() {
  if (std::exchange(revision_, room_.sessions_revision()) == room_.sessions_revision()) return false;
  return !std::ranges::equal(room_.listed_sessions(), known_, [](const host::Session* session, const Known& known) {
    return Summary(*session) == known.summary;
  });
}

SessionTracker::Written SessionTracker::write(Builder& builder) {
  std::vector<flatbuffers::Offset<stored::Session>> whole;
  std::vector<flatbuffers::Offset<stored::Progress>> progress;
  std::vector<PlayerId> ended;
  revision_ = room_.sessions_revision();
  auto next = known_.begin();
  for (const host::Session* session : room_.listed_sessions()) {
    for (; next != known_.end() && next->summary.player < session->player; ++next)
      ended.push_back(next->summary.player);
    const Known* known = next != known_.end() && next->summary.player == session->player ? &*next++ : nullptr;
    const Known& now = next_known_.emplace_back(Known{Summary(*session), session->notices.delivered()});
    // A session that another client takes over has its notices numbered afresh.
    if (known == nullptr || known->summary.hand_overs != session->hand_overs) {
      whole.push_back(write_session(builder, room_.capture(*session)));
    } else if (known->summary != now.summary || known->notices_delivered != now.notices_delivered) {
      progress.push_back(write_progress(builder, *session, *known));
    }
  }
  for (; next != known_.end(); ++next) ended.push_back(next->summary.player);
  std::swap(known_, next_known_);
  next_known_.clear();
  if (!notices_.empty()) notices_.clear();
  return {put_tables(builder, whole), put_tables(builder, progress), put_tables(builder, ended)};
}

// The new notices are all still waiting, since none is sent before it is written.
flatbuffers::Offset<stored::Progress> SessionTracker::write_progress(Builder& builder, const host::Session& session,
                                                                     const Known& known) {
  const auto& waiting = session.notices.waiting();
  const std::uint64_t count = session.notices.last() - known.summary.last_notice;
  TICKFLOCK_ASSERT(count <= waiting.size());
  std::vector<flatbuffers::Offset<stored::Values>> notices;
  for (auto notice = waiting.end() - static_cast<std::ptrdiff_t>(count); notice != waiting.end(); ++notice) {
    auto& written = notices_[{reinterpret_cast<const char*>(notice->data()), notice->size()}];
    if (written.IsNull()) written = stored::CreateValuesDirect(builder, &*notice);
    notices.push_back(written);
  }
  return stored::CreateProgress(builder, session.player, session.last_command, session.notices.delivered(),
                                put_tables(builder, notices), session.notices.last() - session.common_notice(),
                                session.told_dropped, session.is_on_its_way_out());
}

}  // namespace tickflock::storage
