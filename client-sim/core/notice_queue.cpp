#include "client-sim/core/notice_queue.hpp"

#include <algorithm>
#include <tickflock/detail/table.hpp>

#include "protocol/wire/constants.hpp"

namespace tickflock::client {
namespace {

using namespace std::chrono_literals;

/// For the rest of its tick, which an event may depend on in ways that the schema does not show.
constexpr auto wait_for_whole_tick = 100ms;
constexpr auto awaited_question_interval = 500ms;
/// An event waits for this many of the entities that it names.
constexpr std::size_t max_awaited = 1024;
/// Beyond either of these, the oldest is handed on as it is.
constexpr std::size_t max_held_notices = 16384;
constexpr std::size_t max_held_bytes = std::size_t{4} * 1024 * 1024;

}  // namespace

void NoticeQueue::push(Notice notice, Time arrival) {
  std::vector<ecs::EntityId> named;
  if (notice.tick != 0) {
    const detail::EntityMap note = [&](std::uint64_t id) {
      if (id != 0 && named.size() < max_awaited) named.push_back({id});
      return id;
    };
    for (const Field& field : notice.type->fields) {
      if (!field.entity && !field.compound()) continue;
      detail::Value value = detail::read_field(field, notice.bytes);
      detail::map_entities(field, value, note);
    }
  }
  bytes_ += notice.bytes.size();
  held_.push_back({std::move(notice), arrival, std::move(named)});
}

std::optional<Notice> NoticeQueue::take() {
  if (held_.empty()) return std::nullopt;
  Notice notice = std::move(held_.front().notice);
  held_.pop_front();
  bytes_ -= notice.bytes.size();
  return notice;
}

std::optional<Notice> NoticeQueue::take_ready(Time now) {
  if (held_.empty()) return std::nullopt;
  Held& oldest = held_.front();
  std::erase_if(oldest.awaited, [&](ecs::EntityId id) { return data_.indices.contains(id); });
  const bool has_caught_up = oldest.notice.tick == 0 || (data_.whole && data_.tick >= oldest.notice.tick);
  const bool has_enough = oldest.awaited.empty() && now - oldest.arrival >= wait_for_whole_tick;
  const bool is_full = held_.size() > max_held_notices || bytes_ > max_held_bytes;
  return has_caught_up || has_enough || is_full ? take() : std::nullopt;
}

// Later events are asked about too, or a run of them that name what is gone would each take a round trip.
void NoticeQueue::add_missing(std::vector<std::uint64_t>& ids, Time now) {
  if (held_.empty() || now - held_.front().arrival < wait_for_whole_tick || now < next_question_) return;
  next_question_ = now + awaited_question_interval;
  for (const Held& held : held_) {
    for (const ecs::EntityId id : held.awaited) {
      if (ids.size() == protocol::max_missing_per_packet) return;
      if (!data_.indices.contains(id)) ids.push_back(id.value);
    }
  }
}

void NoticeQueue::note_gone(ecs::EntityId id, Tick tick) {
  for (Held& held : held_) {
    if (held.notice.tick <= tick && std::erase(held.awaited, id) != 0) next_question_ = {};
  }
}

}  // namespace tickflock::client
