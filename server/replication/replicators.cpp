#include "server/replication/replicators.hpp"

#include <array>

#include "protocol/wire/line_format.hpp"

namespace tickflock::replication {
namespace {

/// Filling the second Replicator costs about as much as opening the room, so clients that come and go cannot have that
/// done more often than this.
constexpr Tick kept_seconds = 30;

}  // namespace

Replicators::Replicators(const Schema& schema, const Replicator::Settings& settings)
    : settings_(settings), main_(schema, settings, schema.layout().lined != 0) {}

detail::ChangeSink& Replicators::sink() {
  if (main_.sends_lines()) return *this;
  return main_.log();
}

Replicator& Replicators::for_version(std::uint16_t version) {
  if (protocol::follows_lines(main_.schema(), version) == main_.sends_lines()) return main_;
  unused_ticks_ = 0;
  if (points_) return *points_;
  points_ = std::make_unique<Replicator>(main_.schema(), settings_, false);
  for (const Row& row : main_.log().rows.rows) {
    if (row.id) copy_to_points(row);
  }
  points_->log().settle(main_.sight());
  return *points_;
}

void Replicators::copy_to_points(const Row& row) {
  const Rows& rows = main_.log().rows;
  points_->log().set_owner(row.id, row.owner);
  points_->log().set_restriction(row.id, row.restriction);
  protocol::for_each_bit(row.present, [&](std::uint32_t number) {
    const Type& type = detail::component_of(main_.schema(), number);
    std::array<Word, detail::max_fields> words;
    std::copy_n(rows.words_of(row.id.slot()) + type.layout.first_word, type.fields.size(), words.begin());
    detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
      words[at] = rows.lines->of(type).true_word(row.id.slot(), field);
    });
    set_points(row.id, type, words.data());
  });
}

// Each Replicator has its own pool of texts.
void Replicators::set_points(ecs::EntityId id, const Type& type, const Word* words) {
  std::array<Word, detail::max_fields> own;
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    const Field& field = type.fields[at];
    own[at] = detail::has_bytes(field) ? points_->log().acquire(field, main_.texts().text(words[at])) : words[at];
  }
  points_->log().set(id, type, own.data());
}

void Replicators::set(ecs::EntityId id, const Type& type, const Word* words) {
  if (points_) [[unlikely]]
    set_points(id, type, words);
  main_.log().set(id, type, words);
}

void Replicators::unset(ecs::EntityId id, const Type& type) {
  tell_both([&](ChangeLog& log) { log.unset(id, type); });
}

void Replicators::set_owner(ecs::EntityId id, PlayerId owner) {
  tell_both([&](ChangeLog& log) { log.set_owner(id, owner); });
}

void Replicators::set_restriction(ecs::EntityId id, Audience audience) {
  tell_both([&](ChangeLog& log) { log.set_restriction(id, audience); });
}

void Replicators::jump(ecs::EntityId id) {
  tell_both([&](ChangeLog& log) { log.jump(id); });
}

void Replicators::reconsider(ecs::EntityId id) {
  tell_both([&](ChangeLog& log) { log.reconsider(id); });
}

void Replicators::reconsider(ecs::EntityId id, const Type& type) {
  tell_both([&](ChangeLog& log) { log.reconsider(id, type); });
}

void Replicators::reconsider(PlayerId player) {
  tell_both([&](ChangeLog& log) { log.reconsider(player); });
}

void Replicators::settle(const detail::Sight& sight) {
  if (points_ && points_->interest_count == 0 && ++unused_ticks_ > kept_seconds * settings_.tick_rate) points_.reset();
  tell_both([&](ChangeLog& log) { log.settle(sight); });
}

}  // namespace tickflock::replication
