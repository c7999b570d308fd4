#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/host/room/join.hpp"
#include "server/host/room/peer.hpp"

namespace tickflock::host {

/// Refusals and events, kept until the client acknowledges them so that a resume can send them again.
class Notices {
 public:
  using Message = std::vector<std::uint8_t>;

  explicit Notices(std::uint64_t delivered = 0) : delivered_(delivered) {}

  void add(Bytes message);
  /// Starts on a new connection, whose client says that it has all up to `received`.
  void restart(std::uint64_t received);
  /// Lets `change` rewrite each waiting notice. Only between restart() and pump().
  void rewrite(const std::function<void(Message&)>& change);
  /// For another program that takes the session over: it has none of the notices, and sent none of the refused
  /// commands.
  void keep_only_events();
  /// Hands new notices to the stream, and forgets those that it has delivered.
  void pump(protocol::StreamSender& stream);

  [[nodiscard]] std::uint64_t delivered() const { return delivered_; }
  [[nodiscard]] std::uint64_t last() const { return delivered_ + waiting_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] const std::deque<Message>& waiting() const { return waiting_; }

 private:
  void forget_oldest();

  std::size_t bytes_ = 0;
  std::uint64_t delivered_;
  std::deque<Message> waiting_;
  /// Where each of the first few of waiting_ ends in the stream.
  protocol::Ring<std::uint64_t> stream_ends_;
};

/// A client from an earlier epoch may have notices that were lost with that server, and whose numbers are reused.
struct Restored {
  /// The epoch of the save, and the last notice in it.
  std::uint64_t epoch, last_notice;
  /// The last that a client from any other epoch can have.
  std::uint64_t common_notice;
  bool resumed = false;
};

/// A player who has asked to leave, or is sent away, stays until they have the notices that were waiting then.
struct Leaving {
  std::uint64_t last_notice;
  std::optional<Time> since;
  /// Null if the player asked to leave.
  std::shared_ptr<const Goodbye> dismissal = nullptr;
};

/// A player's place in a room. It outlives its connections.
struct Session {
  PlayerId player = 0;
  /// Null while the session waits to be resumed.
  std::unique_ptr<Peer> peer;
  /// It has all the credit that it can have, and does not wait to leave. So only its peer can give the room work.
  bool is_settled = false;
  Notices notices;
  std::uint64_t last_command = 0;
  double command_credit = 0;
  /// The last that its client asked for, whether or not that counts.
  Rect view = Rect::everything();
  std::optional<ChecksumReport> checksum;
  /// Set when the session has to end, which it does between ticks.
  std::optional<Goodbye> ending;
  std::optional<Leaving> leaving;
  std::optional<Restored> restored;
  /// Since when it has had no connection, as the ticks see it.
  std::optional<Time> dropped_at;
  /// Of its latest join.
  std::uint64_t holder = 0;
  std::uint32_t attempt = 0;
  /// Of the protocol, on its latest connection. A session from a save is taken for the newest until it is resumed.
  std::uint16_t version = protocol::version;
  SessionKey key{};
  /// The tick in which the game hears of its join. Until that has run, the player has nothing to predict.
  Tick first_tick = 0;
  /// How often another client has taken it over.
  std::uint64_t hand_overs = 0;
  std::string account;
  /// Against the address that began it.
  AddressLimit::Claim claim;
  /// Null for a spectator.
  Seat seat;
  /// From Door::note_account().
  std::shared_ptr<const void> login;
  /// Null if it is empty.
  std::shared_ptr<const Introduction> introduction;
  /// What the game was last told of its link; and whether a new connection has taken the place of one since.
  bool told_dropped = false, reconnected = false;

  [[nodiscard]] bool is_spectator() const { return seat == nullptr; }
  [[nodiscard]] bool is_dismissed() const { return leaving && leaving->dismissal; }
  [[nodiscard]] bool is_on_its_way_out() const { return ending || leaving; }
  /// The last notice that its client can have, if it was last welcomed in another epoch.
  [[nodiscard]] std::uint64_t common_notice() const {
    return restored && !restored->resumed ? restored->common_notice : notices.last();
  }
};

/// With many clients each one's state has left the cache since the last tick, so it is fetched a few clients ahead.
template <class Visit>
void for_each_session(std::span<Session* const> sessions, Visit visit) {
  const auto fetch = [](const auto* object) {
    for (std::size_t at = 0; object != nullptr && at < sizeof *object; at += 64)
      replication::fetch(reinterpret_cast<const char*>(object) + at);
  };
  for (std::size_t at = 0; at < sessions.size(); ++at) {
    const auto peer_ahead = [&](std::size_t by) {
      return at + by < sessions.size() ? sessions[at + by]->peer.get() : nullptr;
    };
    if (at + 4 < sessions.size()) fetch(sessions[at + 4]);
    fetch(peer_ahead(3));
    if (Peer* later = peer_ahead(2)) later->prefetch();
    if (Peer* next = peer_ahead(1)) next->interest().prefetch_pending();
    visit(*sessions[at]);
  }
}

}  // namespace tickflock::host
