#include "server/host/inspector/player_view.hpp"

#include "protocol/wire/value_tree.hpp"
#include "server/host/lobby/json_table.hpp"

namespace tickflock::admin {

std::optional<PlayerId> player_in(const HttpRequest& request) {
  const auto player = whole_number(request, "player", 1, std::numeric_limits<PlayerId>::max());
  return player ? std::optional(static_cast<PlayerId>(*player)) : std::nullopt;
}

std::optional<PlayerView> PlayerView::of(host::LiveRoom& live, const HttpRequest& request) {
  const std::optional<PlayerId> player = player_in(request);
  if (!player) return std::nullopt;
  host::Room& room = *live.room();
  if (const auto session = room.sessions().find(*player); session != room.sessions().end()) {
    if (!session->second.peer) return PlayerView(room.replicator(), *player);
    const replication::Interest& interest = session->second.peer->interest();
    PlayerView connected(interest.replicator(), *player);
    connected.held_slots_ = interest.held_slots();
    if (interest.view() != Rect::everything()) connected.view_ = interest.view();
    return connected;
  }
  if (live.deck() == nullptr) return std::nullopt;
  const auto& players = live.deck()->recorded().players;
  const auto found = players.find(*player);
  if (found == players.end() || !found->second.is_present_at(room.current_tick())) return std::nullopt;
  PlayerView recorded(room.replicator(), *player);
  recorded.is_recorded_ = true;
  recorded.view_ = room.replicator().sight().view_of(*player);
  return recorded;
}

bool PlayerView::is_sent(ecs::EntityId id) const {
  if (!is_recorded_) return id.slot() < held_slots_.size() && held_slots_[id.slot()] && rows_.rows[id.slot()].id == id;
  if (id.slot() >= rows_.rows.size()) return false;
  const replication::Row& row = rows_.rows[id.slot()];
  return row.id == id && row.chunk != nullptr && row.chunk->admits(viewer_) && is_in_view(row);
}

bool PlayerView::is_in_view(const replication::Row& row) const {
  const Type* position = schema_.position();
  if (!view_ || position == nullptr || ((row.present >> position->layout.component) & 1U) == 0) return true;
  const auto coordinate = [&](std::size_t at) {
    const Field& field = position->fields[at];
    return detail::real_of(field, detail::value_of(field, rows_.sent_word(row.id.slot(), *position, at)));
  };
  return view_->contains(coordinate(position->ground[0]), coordinate(position->ground[1]));
}

Json PlayerView::sent_components(ecs::EntityId id) const {
  Json components = Json::object();
  if (!is_sent(id)) return components;
  const std::uint64_t sent = detail::components_for(schema_, rows_.exposure_of(rows_.rows[id.slot()]), viewer_);
  protocol::for_each_bit(sent, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    std::vector<detail::Value> values(type.fields.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      const Field& field = type.fields[at];
      const detail::Word word = rows_.sent_word(id.slot(), type, at);
      if (field.compound()) {
        values[at].packed =
            detail::recode(field, rows_.texts.text(word), detail::Form::sent, detail::Form::exact).bytes;
      } else if (field.type == Scalar::text) {
        values[at].text = rows_.texts.text(word);
      } else {
        values[at] = detail::value_of(field, word);
      }
    }
    components[type.name] = host::json_of(type, values);
  });
  return components;
}

}  // namespace tickflock::admin
