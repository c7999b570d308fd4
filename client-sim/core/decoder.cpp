#include "client-sim/core/decoder.hpp"

#include <algorithm>
#include <tickflock/detail/packed.hpp>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/patch.hpp"

namespace tickflock::client {
namespace {

using detail::ReplicaData;
using detail::Word;
using protocol::BitReader;
using protocol::for_each_bit;
using protocol::Seats;

/// How long a departed entity is kept if the server cannot be asked, and the time between two questions if it can.
constexpr Tick departure_seconds = 2;
/// After a resume the whole view is sent again, which on a slow link takes a while.
constexpr Tick resending_seconds = 20;

/// A few bytes of patches can make a large value. These keep a bad server from taking all memory or time that way.
constexpr std::size_t max_pooled_bytes = std::size_t{1024} * 1024 * 1024;
constexpr std::uint64_t max_patched_bytes = std::uint64_t{detail::max_entity_bytes} * (1 + protocol::max_patches);

/// Ids fit a double, so that JavaScript can hold them.
constexpr unsigned entity_id_bits = 53;

constexpr std::uint32_t place_of(std::uint32_t handle, std::uint32_t seat) {
  return (handle * protocol::seats_per_chunk) + seat;
}

}  // namespace

bool Decoder::reject(const char* problem) {
  if (problem_ == nullptr) problem_ = problem;
  return false;
}

void Decoder::forget_connection() {
  data_.whole = false;
  problem_ = nullptr;
  chunks_.clear();
  for (const Word symbol : symbols_) data_.texts.release(symbol);
  symbols_.clear();
  departed_.clear();
  data_.lines.restart(nullptr, 0);
}

void Decoder::restart(Tick tick, unsigned tick_rate, unsigned send_rate, std::uint16_t version) {
  forget_connection();
  can_ask_ = version >= 2;
  if (protocol::follows_lines(*data_.schema, version)) data_.lines.restart(data_.schema.get(), data_.rows.size());
  placed_lines_.resize(data_.schema->layout().line_count);
  data_.tick = data_.exact_at = data_.horizon = tick;
  data_.tick_rate = tick_rate;
  data_.sends = detail::SendSchedule(tick_rate, send_rate);
  data_.clock = ServerClock(tick_rate, tick, data_.sends.interval());
  for (std::uint32_t index = 0; index < data_.rows.size(); ++index) {
    if (!data_.rows[index].id) continue;
    unseat(index);
    data_.rows[index].due_at += (can_ask_ ? departure_seconds : resending_seconds) * tick_rate;
  }
  data_.restarted.emit();
}

void Decoder::clear() {
  for (std::uint32_t index = 0; index < data_.rows.size(); ++index) {
    if (data_.rows[index].id) data_.remove_row(index);
  }
  data_.forget_rows();
  data_.cleared.emit();
  forget_connection();
  data_.tick = 0;
}

bool Decoder::add_symbol(std::string_view text) {
  if (symbols_.size() == protocol::max_symbols || text.size() > detail::small_entity_bytes) return false;
  symbols_.push_back(data_.texts.acquire(text));
  return true;
}

bool Decoder::apply(Bytes state, Tick tick) {
  tick_ = tick;
  patched_bytes_ = 0;
  BitReader in(state);
  for (std::int64_t handle = -1; !in.at_end(); in.skip_to_byte()) {
    handle = protocol::get_handle(in, handle);
    if (handle < 0 || handle >= protocol::max_chunks_per_client) return reject("an impossible chunk handle");
    if (static_cast<std::size_t>(handle) >= chunks_.size()) chunks_.resize(static_cast<std::size_t>(handle) + 1);
    const bool good = apply_block(in, static_cast<std::uint32_t>(handle));
    if (in.failed()) problem_ = "state that is cut short";  // whatever else seemed wrong came of reading past its end
    if (!good || in.failed()) return false;
  }
  return true;
}

bool Decoder::apply_block(BitReader& in, std::uint32_t handle) {
  if (!chunks_[handle]) chunks_[handle] = std::make_unique<Chunk>();
  const bool full = in.get(1) != 0;
  const Seats vacated = full ? protocol::all_seats : protocol::get_seats(in, protocol::all_seats);
  const Seats placed = protocol::get_seats(in, protocol::all_seats);
  for_each_bit((vacated | placed) & chunks_[handle]->occupied, [&](std::uint32_t seat) { vacate(handle, seat); });
  const Seats staying = chunks_[handle]->occupied;
  bool good = true;
  for_each_bit(placed, [&](std::uint32_t seat) { good = good && place(in, handle, seat); });
  good = good && (full || apply_changes(in, handle, staying));
  chunks_[handle]->tick = tick_;
  return good;
}

void Decoder::vacate(std::uint32_t handle, std::uint32_t seat) {
  Chunk& chunk = *chunks_[handle];
  chunk.occupied &= ~protocol::seat_bit(seat);
  // The entity may have turned up in another seat already.
  if (data_.rows[chunk.rows[seat]].seat == place_of(handle, seat)) unseat(chunk.rows[seat]);
}

void Decoder::unseat(std::uint32_t index) {
  data_.rows[index].seat = ReplicaData::no_seat;
  data_.rows[index].unseated_at = data_.tick;
  data_.rows[index].due_at = data_.tick + (can_ask_ ? (data_.tick_rate / 2) : departure_seconds * data_.tick_rate);
  departed_.push_back(index);
}

// Leaves the result in text_. A block serves clients that are further behind too, so some patches are here already.
bool Decoder::read_patches(BitReader& in, const Field& field, const Chunk& chunk, Word held) {
  text_ = data_.texts.text(held);
  const std::uint64_t count = in.get_varying();
  patched_bytes_ += (1 + count) * field.max_bytes;
  if (count > protocol::max_patches || patched_bytes_ > max_patched_bytes) return reject("too many patches");
  for (std::uint64_t done = 0; done < count && !in.failed(); ++done) {
    const std::uint64_t age = in.get_varying();
    in.get_bytes(in.get_varying(), patch_);
    if (tick_ <= chunk.tick || age >= tick_ - chunk.tick) continue;
    std::optional<std::string> patched = protocol::apply_patch(text_, patch_, field.max_bytes);
    if (!patched) return reject("a patch that does not fit");
    text_ = std::move(*patched);
  }
  return true;
}

[[gnu::always_inline]] inline bool Decoder::read_value(BitReader& in, const Field& field, const Chunk& chunk,
                                                       const Word* held, Word& word) {
  if (detail::has_bytes(field)) return read_bytes(in, field, chunk, held, word);
  word = protocol::get_word(in, field.layout);
  return true;
}

bool Decoder::read_bytes(BitReader& in, const Field& field, const Chunk& chunk, const Word* held, Word& word) {
  if (in.get(1) == 0) {
    const std::uint64_t size = in.get_varying();
    if (size > field.max_bytes) return reject("too long a text or a compound");
    in.get_bytes(size, text_);
  } else if (field.layout.coding == detail::Coding::patched) {
    if (held == nullptr) return reject("patches to what it had not sent");
    if (!read_patches(in, field, chunk, *held)) return false;
  } else {
    const std::uint64_t symbol = in.get_varying();
    if (symbol >= symbols_.size()) return reject("a symbol that it had not defined");
    data_.texts.retain(word = symbols_[static_cast<std::size_t>(symbol)]);
    return true;
  }
  const bool is_as_held = held != nullptr && text_ == data_.texts.text(*held);
  if (field.compound() && !is_as_held && detail::recode(field, text_, detail::Form::sent, detail::Form::sent).was_cut)
    return reject("a compound that is damaged, or beyond its limits");
  if (data_.texts.bytes() > max_pooled_bytes) return reject("over 1 GiB of texts and compounds");
  if (is_as_held) data_.texts.retain(*held);
  word = is_as_held ? *held : data_.texts.acquire(text_);
  return true;
}

bool Decoder::place(BitReader& in, std::uint32_t handle, std::uint32_t seat) {
  const Schema& schema = *data_.schema;
  std::uint8_t jumps = 0;
  const ecs::EntityId id{protocol::get_id(in, jumps)};
  const std::uint64_t present = in.get_wide(static_cast<unsigned>(schema.layout().components.size()));
  std::array<Word, detail::max_replicated_fields> words;
  std::fill_n(words.begin(), schema.layout().word_count, 0);
  bool good = (id && std::bit_width(id.value) <= entity_id_bits) || reject("an impossible entity id");
  const auto known = data_.indices.find(id);
  const bool is_new = known == data_.indices.end();
  for_each_bit(present, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema, number);
    const bool is_held = !is_new && data_.has(known->second, type);
    std::size_t at = type.layout.first_word;
    for (const Field& field : type.fields) {
      const Word* held = is_held ? data_.words_of(known->second) + at : nullptr;
      good = good && read_value(in, field, *chunks_[handle], held, words[at++]);
    }
    if (data_.lines.covers(type)) HeldLines::read_placed(in, type, words.data(), tick_, placed_lines_.data());
  });
  if (!good || in.failed() || (is_new && data_.indices.size() >= ecs::max_entities)) {
    data_.release_texts(present, words.data());
    return reject("too many entities");
  }

  const std::uint32_t index = is_new ? data_.add_row(id) : known->second;
  ReplicaData::Row& row = data_.rows[index];
  Word* stored = data_.words_of(index);
  std::uint64_t changed = row.present ^ present;
  for_each_bit(row.present & present, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema, number);
    const Word* first = stored + type.layout.first_word;
    if (!std::equal(first, first + type.fields.size(), words.data() + type.layout.first_word))
      changed |= std::uint64_t{1} << number;
  });
  data_.release_texts(row.present, stored);
  std::copy_n(words.begin(), schema.layout().word_count, stored);
  row.present = present;
  row.jumps = jumps;
  row.seat = place_of(handle, seat);
  chunks_[handle]->occupied |= protocol::seat_bit(seat);
  chunks_[handle]->rows[seat] = index;
  if (data_.lines.components() != 0) {
    data_.updates += data_.lines.pass_to(index, tick_);
    data_.lines.place(index, present, placed_lines_.data());
  }
  if (is_new) {
    row.tick = tick_;
    ++data_.updates;
    data_.added.emit({data_, index});
  } else if (changed != 0) {
    announce(index, changed);
  }
  return true;
}

bool Decoder::change_field(BitReader& in, const Chunk& chunk, Seats seats, const Type& type, std::size_t at,
                           std::span<std::uint64_t> changed) {
  const Field& field = type.fields[at];
  const auto width =
      static_cast<unsigned>(protocol::is_varying(field.layout.coding) ? in.get(4) : in.get(1) * protocol::whole_width);
  const bool is_on_line = field.tolerance != 0 && data_.lines.covers(type);
  bool good = true;
  for_each_bit(width == 0 && !is_on_line ? 0 : seats, [&](std::uint32_t seat) {
    Word& word = data_.words_of(chunk.rows[seat])[type.layout.first_word + at];
    const Word before = word;
    if (is_on_line) word = data_.lines.word_at(chunk.rows[seat], type, field, tick_);
    if (width < protocol::whole_width) {
      if (width != 0) word = protocol::nearest_with_low_bits(word, in.get(width), width);
    } else {
      good = good && read_value(in, field, chunk, &before, word);
      if (good && detail::has_bytes(field)) data_.texts.release(before);
    }
    changed[seat] |= static_cast<std::uint64_t>(word != before) << type.layout.component;
  });
  return good;
}

bool Decoder::change_lines(BitReader& in, const Chunk& chunk, Seats seats, const Type& type) {
  HeldLines& lines = data_.lines;
  for_each_bit(seats, [&](std::uint32_t seat) { data_.updates += lines.pass_to(chunk.rows[seat], tick_); });
  const bool good = lines.read_changed(in, type, seats, chunk.rows.data(), data_.words.data(), tick_);
  for_each_bit(seats,
               [&](std::uint32_t seat) { lines.measure(chunk.rows[seat], data_.rows[chunk.rows[seat]].present); });
  return good || reject("a line for a seat that has not changed");
}

inline std::uint64_t Decoder::move_along_lines(std::uint32_t index) {
  data_.updates += data_.lines.pass_to(index, tick_);
  return data_.lines.move(index, data_.rows[index].present, data_.words_of(index), tick_);
}

// Until the tick is whole, a correction of any line may be in a packet that is missing. So a replica never holds a
// guess: an entity moves only then, or with a block of its own chunk.
void Decoder::follow_lines() {
  tick_ = data_.tick;
  data_.lines.moving().for_each([&](std::uint32_t index) {
    if (data_.lines.has_reached(index, tick_) || data_.rows[index].seat == ReplicaData::no_seat) return;
    if (const std::uint64_t changed = move_along_lines(index)) announce(index, changed);
  });
}

void Decoder::follow_lines_until(Tick tick) {
  // No server is silent for so long while anything moves.
  if (tick - data_.tick > std::min(data_.tick_rate, protocol::max_tick_rate)) return;
  for (Tick next = data_.sends.after(data_.tick); next < tick; next = data_.sends.after(next)) {
    data_.exact_at = std::exchange(data_.tick, next);
    data_.whole = false;
    follow_lines();
    data_.whole = true;
  }
}

bool Decoder::apply_changes(BitReader& in, std::uint32_t handle, Seats staying) {
  const Schema& schema = *data_.schema;
  const Chunk& chunk = *chunks_[handle];
  std::array<std::uint64_t, protocol::seats_per_chunk> changed;
  std::uint64_t on_every_entity = ~std::uint64_t{0};
  bool good = true;
  for_each_bit(staying, [&](std::uint32_t seat) {
    const ReplicaData::Row& row = data_.rows[chunk.rows[seat]];
    changed[seat] = 0;
    on_every_entity &= row.present;
    good = good && row.seat == place_of(handle, seat);
  });
  if (!good) return reject("an entity that is in two seats");
  for (std::size_t number = 0; number < schema.layout().components.size() && good; ++number) {
    const Seats seats = protocol::get_seats(in, staying);
    if (seats == 0) continue;
    if ((seats & ~staying) != 0) return reject("a change to an empty seat");
    const Type& type = detail::component_of(schema, number);
    if (((on_every_entity >> number) & 1U) == 0)
      for_each_bit(seats, [&](std::uint32_t seat) { good = good && data_.has(chunk.rows[seat], type); });
    if (!good) return reject("a change to a component that is not there");
    for (std::size_t at = 0; at < type.fields.size() && good; ++at)
      good = change_field(in, chunk, seats, type, at, changed);
    good = good && (!data_.lines.covers(type) || change_lines(in, chunk, seats, type));
  }
  if (!good || in.failed()) return false;
  const bool has_lines = data_.lines.components() != 0;
  for_each_bit(staying, [&](std::uint32_t seat) {
    if (has_lines && data_.lines.is_moving(chunk.rows[seat])) changed[seat] |= move_along_lines(chunk.rows[seat]);
    if (changed[seat] != 0) announce(chunk.rows[seat], changed[seat]);
  });
  return true;
}

void Decoder::announce(std::uint32_t index, std::uint64_t components) {
  if (data_.is_throttled) [[unlikely]]
    data_.clock.note_age(data_.tick - std::max(data_.rows[index].tick, data_.still_until()));
  data_.rows[index].tick = tick_;
  ++data_.updates;
  if (!data_.changed.empty()) data_.emit_change(index, components);
}

void Decoder::remove_departed() {
  std::erase_if(departed_, [&](std::uint32_t index) {
    const ReplicaData::Row& row = data_.rows[index];
    if (!row.id || row.seat != ReplicaData::no_seat) return true;
    const bool is_given_up = !can_ask_ && data_.tick >= row.due_at;
    if (!data_.whole && !is_given_up) return false;
    data_.remove_row(index);
    return true;
  });
}

std::vector<std::uint64_t> Decoder::take_missing() {
  std::vector<std::uint64_t> ids;
  auto next = departed_.begin();
  for (; can_ask_ && next != departed_.end() && ids.size() < protocol::max_missing_per_packet; ++next) {
    ReplicaData::Row& row = data_.rows[*next];
    if (!row.id || row.seat != ReplicaData::no_seat || data_.tick < row.due_at) continue;
    row.due_at = data_.tick + (departure_seconds * data_.tick_rate);
    ids.push_back(row.id.value);
  }
  std::rotate(departed_.begin(), next, departed_.end());
  return ids;
}

void Decoder::remove_gone(ecs::EntityId id, Tick tick) {
  const auto known = data_.indices.find(id);
  if (known == data_.indices.end()) return;
  // It may have come back, and even departed again, while the answer was on its way.
  const ReplicaData::Row& row = data_.rows[known->second];
  if (row.seat == ReplicaData::no_seat && row.unseated_at <= tick) data_.remove_row(known->second);
}

}  // namespace tickflock::client
