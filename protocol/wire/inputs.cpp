#include "protocol/wire/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <tickflock/detail/table.hpp>

#include "protocol/wire/block.hpp"

namespace tickflock::protocol {
namespace {

constexpr unsigned count_bits = 6;
constexpr unsigned lag_bits = 16;
constexpr double lag_steps = 64;
constexpr std::size_t longest_input_bytes = (count_bits + lag_bits + (detail::max_input_fields * (1 + 6 + 64)) + 7) / 8;
static_assert(longest_input_bytes <= max_input_bytes && max_inputs_per_packet < (1U << count_bits));

}  // namespace

Tick ticks_in(double seconds, unsigned tick_rate) { return std::max<Tick>(1, static_cast<Tick>(seconds * tick_rate)); }

Tick max_input_lead(unsigned tick_rate) { return std::max(5U, tick_rate); }

Input::Words idle_words(const Schema& schema) {
  Input::Words words{};
  for_each_input_field(schema, [&](const Field& field, std::size_t at) {
    words[at] = detail::word_of(field, {field.layout.default_bits});
  });
  return words;
}

void release_presses(const Schema& schema, const Input::Words& idle, Input::Words& words) {
  for_each_input_field(schema, [&](const Field& field, std::size_t at) {
    if (field.press) words[at] = idle[at];
  });
}

void write_inputs(const Schema& schema, std::span<const Input* const> newest_first, std::vector<std::uint8_t>& out) {
  out.resize(max_input_bytes + longest_input_bytes + 8);
  BitWriter bits(out.data());
  bits.put(0, count_bits);  // filled in below
  const Input::Words idle = idle_words(schema);
  const Input::Words* before = &idle;
  std::size_t count = 0;
  std::size_t size = 0;
  for (const Input* input : newest_first.first(std::min(newest_first.size(), max_inputs_per_packet))) {
    const double lag = (static_cast<double>(input->tick) - input->seen) * lag_steps;
    bits.put(static_cast<std::uint64_t>(std::clamp(lag + 0.5, 0.0, double{(1U << lag_bits) - 1})), lag_bits);
    for_each_input_field(schema, [&](const Field& field, std::size_t at) {
      const bool differs = input->words[at] != (*before)[at];
      bits.put(differs ? 1 : 0, 1);
      if (differs) put_word(bits, field.layout, input->words[at]);
    });
    if (bits.bytes() > max_input_bytes) break;
    before = &input->words;
    size = bits.bytes();
    ++count;
  }
  out[0] |= static_cast<std::uint8_t>(count);
  out.resize(size);
}

bool read_inputs(const Schema& schema, Tick newest, Bytes bytes, std::vector<Input>& newest_first) {
  newest_first.clear();
  BitReader bits(bytes);
  const std::uint64_t count = bits.get(count_bits);
  if (count == 0 || count > max_inputs_per_packet || count > newest) return false;
  Input input{.words = idle_words(schema)};
  for (input.tick = newest; newest_first.size() < count; --input.tick) {
    input.seen = static_cast<double>(input.tick) - (static_cast<double>(bits.get(lag_bits)) / lag_steps);
    for_each_input_field(schema, [&](const Field& field, std::size_t at) {
      if (bits.get(1) != 0) input.words[at] = get_word(bits, field.layout);
    });
    newest_first.push_back(input);
  }
  return !bits.failed();
}

}  // namespace tickflock::protocol
