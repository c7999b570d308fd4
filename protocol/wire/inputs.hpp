#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tickflock/detail/quantise.hpp>
#include <vector>

// How a client's inputs travel. A packet has a run of them for ticks that follow each other, newest first:
//
//   count      6 bits
//   for each   lag      16 bits: its tick less the tick that the player saw, in 64ths
//              fields   for each field of each input table: 0 if it equals that of the input before it in the packet,
//                       or for the first input its default; otherwise 1, and the word whole
namespace tickflock::protocol {

/// All of a game's input tables in one tick.
struct Input {
  using Words = std::array<detail::Word, detail::max_input_fields>;

  Tick tick = 0;
  /// The moment of the world that its player was looking at.
  double seen = 0;
  Words words{};
};

inline constexpr std::size_t max_inputs_per_packet = 32;
/// One input always fits.
inline constexpr std::size_t max_input_bytes = 320;

/// A missing input's axes are held for this long, and a late press still counts.
inline constexpr double input_hold_seconds = 0.25;
/// A client runs no further than this ahead of the newest tick that it has heard of: a second, and at least 5 ticks.
Tick max_input_lead(unsigned tick_rate);

/// At least one.
Tick ticks_in(double seconds, unsigned tick_rate);

/// Calls `visit(field, its place among the words)` for every field of every input table.
template <class Visit>
void for_each_input_field(const Schema& schema, Visit visit) {
  std::size_t word = 0;
  for (const std::size_t type : schema.layout().inputs) {
    for (const Field& field : schema.types()[type].fields) visit(field, word++);
  }
}

/// Every field at its default: the input of a player who touches nothing.
Input::Words idle_words(const Schema& schema);
/// For a tick that has no input: those words, from a player who is looking at the tick before.
inline Input idle_input(Tick tick, const Input::Words& idle) { return {tick, static_cast<double>(tick - 1), idle}; }
/// Puts the presses back to their defaults, and leaves the axes.
void release_presses(const Schema& schema, const Input::Words& idle, Input::Words& words);

/// Replaces `out` with as many as fit.
void write_inputs(const Schema& schema, std::span<const Input* const> newest_first, std::vector<std::uint8_t>& out);
/// Replaces `newest_first`. False if the bytes make no sense.
bool read_inputs(const Schema& schema, Tick newest, Bytes bytes, std::vector<Input>& newest_first);

}  // namespace tickflock::protocol
