#include "client-sim/core/scene/predicted_state.hpp"

#include <algorithm>

#include "protocol/wire/block.hpp"

namespace tickflock::client {
namespace {

PredictedState::Entity read_predicted_entity(const Schema& schema, Tick tick, protocol::BitReader& in) {
  PredictedState::Entity entity;
  entity.id = {in.get_varying()};
  entity.birth.tick = tick - in.get_varying();
  entity.birth.ordinal = in.get_varying();
  entity.jumps = static_cast<std::uint8_t>(in.get(protocol::jump_bits));
  entity.pose.words.resize(schema.layout().word_count);
  protocol::for_each_bit(schema.layout().predicted, [&](std::uint32_t number) {
    const std::uint64_t component = in.get(1) << number;
    entity.pose.present |= component;
    detail::for_each_field(schema, component, [&](const Field& field, std::size_t at) {
      entity.pose.words[at] = protocol::get_word(in, field.layout);
    });
  });
  return entity;
}

}  // namespace

// The packet window has taken out the repeats, so counting bytes is enough.
void PredictedStateReader::add(Tick tick, const wire::PredictedSlice& slice) {
  const Bytes bytes = protocol::bytes_of(slice.bytes());
  if (tick != arriving_.tick || bytes_missing_ == 0) {
    arriving_.tick = tick;
    arriving_.bytes.assign(std::min<std::size_t>(slice.total_bytes(), protocol::max_predicted_bytes), 0);
    bytes_missing_ = arriving_.bytes.size();
  }
  if (bytes.size() > bytes_missing_ || slice.offset() + bytes.size() > arriving_.bytes.size()) return;
  std::ranges::copy(bytes, arriving_.bytes.begin() + slice.offset());
  bytes_missing_ -= bytes.size();
  if (bytes_missing_ == 0) complete_ = arriving_;
}

std::optional<PredictedState> PredictedStateReader::take(const Schema& schema) {
  if (!complete_) return std::nullopt;
  const Assembly taken = *std::exchange(complete_, std::nullopt);
  protocol::BitReader in(taken.bytes);
  PredictedState state{taken.tick, in.get(1) != 0, {}};
  for (std::uint64_t count = state.fits ? in.get_varying() : 0; count != 0 && !in.failed(); --count)
    state.entities.push_back(read_predicted_entity(schema, state.tick, in));
  std::ranges::sort(state.entities, {}, &PredictedState::Entity::birth);
  const bool has_twins =
      std::ranges::adjacent_find(state.entities, {}, &PredictedState::Entity::birth) != state.entities.end();
  if (in.failed() || has_twins) return std::nullopt;
  return state;
}

}  // namespace tickflock::client
