#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tickflock/room_settings.hpp>

#include "protocol/wire/messages.hpp"
#include "protocol/wire/stream.hpp"
#include "server/host/room/client_profile.hpp"
#include "server/host/room/counters.hpp"
#include "server/host/room/input_buffer.hpp"
#include "server/host/room/path_check.hpp"
#include "server/host/room/transport.hpp"
#include "server/replication/budget.hpp"
#include "server/replication/interest.hpp"
#include "server/replication/replicators.hpp"

namespace tickflock::host {

/// What a client's replica should add up to in this tick.
struct ChecksumReport {
  Rect view;
  detail::Checksum value;
  std::uint64_t last_notice;
};

/// One connection of a session: its packets, acknowledgements, streams and budget.
class Peer {
 public:
  /// What a room's peers share.
  struct Shared {
    const Schema& schema;
    const RoomSettings& settings;
    replication::Replicators& replicators;
    std::uint64_t first_sequence;
    /// Since the last tick that was sent.
    Duration send_interval{};
    /// No tick has run since the last packets.
    bool paused = false;
  };

  /// What one thread works with. Peers at different desks can receive and send at the same time.
  struct alignas(64) Desk {
    /// Which of a Replicator's Encoders it uses.
    unsigned helper = 0;
    /// Of the peers, while they were at this desk.
    Traffic traffic;
    flatbuffers::FlatBufferBuilder builder{2048};
    std::vector<std::uint8_t> padded, predicted;
  };

  Peer(Shared& shared, std::unique_ptr<Transport> transport, PlayerId player, std::uint16_t version, const Rect& view,
       Time now);

  void prefetch() {
    interest_.prefetch();
    budget_.prefetch();
    replication::fetch(transport_.get());
    replication::fetch(carrier_);
    replication::fetch(reinterpret_cast<const char*>(carrier_) + 64);
  }

  // Most peers of a large room have nothing to receive and nothing to send in most ticks. These tell that from the
  // first two cache lines of a Peer, and its doorbell.

  /// send() has nothing to do in this tick.
  [[nodiscard]] bool is_at_rest(Tick tick, Time now) const {
    return now < rest_until_ && tick < rest_until_tick_ && !interest_.is_stirred() && !shared_.paused &&
           symbols_told_ >= replicator_.texts().symbols().size();
  }
  /// A packet may have come, or the connection may have to be checked.
  [[nodiscard]] bool may_have_to_listen(Time now) const {
    return doorbell_ == nullptr || now >= rest_until_ || interest_.is_stirred() ||
           doorbell_->load(std::memory_order_relaxed);
  }
  void prefetch_rest() const {
    replication::fetch(this);
    replication::fetch(&interest_);
  }
  void prefetch_doorbell() const { replication::fetch(doorbell_); }

  /// Lets go of the connection. After that it can only be destroyed, which takes longer the more that it sees.
  std::unique_ptr<Transport> hang_up() {
    interest_.stop_following();
    return std::move(transport_);
  }

  /// Takes in what has arrived, before the tick `next`. It stops at a packet that has a problem.
  void receive(Desk& desk, Tick next, Time now);
  /// What was wrong with that packet; empty if there has been none.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] bool lost(Time now) const;

  /// Queues a message that the client must have read before it can read any later state.
  void push_prerequisite(Bytes message);
  /// Only while the game runs this player's inputs may their client run them too.
  void allow_prediction(bool is_allowed) { may_predict_ = is_allowed; }
  /// Before send(), if the client has asked for another view. No other peer may be in any call meanwhile.
  void move_view(Time now);
  void send(Desk& desk, Tick tick, std::uint64_t last_command, const std::optional<ChecksumReport>& checksum, Time now);

  /// The client has acknowledged a packet, so its round trip is known.
  [[nodiscard]] bool has_measured() const { return newest_ack_ != 0; }
  /// It asked, and can be sent a whole tick to compare with.
  [[nodiscard]] bool wants_checksum() const { return wants_checksum_ && !throttled_; }

  /// Has what it sends in the next tick added to the profile. With null, that ends.
  void add_to(ClientProfile* profile) {
    profile_ = profile;
    interest_.measure(profile != nullptr ? &profile->blocks : nullptr);
  }
  [[nodiscard]] ClientProfile* profile() const { return profile_; }
  /// For how many ticks in a row the budget has held something back, up to 255.
  [[nodiscard]] unsigned ticks_behind() const { return behind_; }

  [[nodiscard]] std::uint16_t version() const { return version_; }
  [[nodiscard]] bool follows_lines() const { return follows_lines_; }
  [[nodiscard]] protocol::StreamSender& outgoing() {
    rest_until_ = {};
    return outgoing_;
  }
  [[nodiscard]] protocol::StreamReceiver& incoming() { return incoming_; }
  [[nodiscard]] replication::Interest& interest() { return interest_; }
  /// Null until the client sends an input.
  [[nodiscard]] InputBuffer* inputs() const { return inputs_.get(); }
  [[nodiscard]] Transport& transport() const { return *transport_; }
  [[nodiscard]] const replication::Budget& budget() const { return budget_; }
  [[nodiscard]] const PathCheck& path() const { return path_; }
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  struct Contents {
    Tick tick = 0;
    Bytes state;
    protocol::StreamSender::Segment segment;
    std::uint16_t parts = 0;
    const ChecksumReport* checksum = nullptr;
    bool ends_tick = false;
    /// A slice of the predicted state, and where in that it begins.
    Bytes predicted;
    std::size_t predicted_offset = 0;
    /// How much of the stream the client must have read first, besides the prerequisites.
    std::uint64_t needs_stream = 0;

    [[nodiscard]] std::size_t size() const { return state.size() + segment.bytes.size() + predicted.size(); }
  };

  void read(const wire::ClientPacket& packet, Time arrival);
  void push_new_symbols();
  void answer_missing(Tick tick);
  void prepare_real_time();
  [[nodiscard]] bool has_predicted() const { return predicted_taken_ < predicted_.size(); }
  [[nodiscard]] bool has_news() const;
  /// Says whether there is credit for state.
  bool refill_budget(Time now);
  void come_to_rest();
  /// The tick in which silence must end, as things stand.
  [[nodiscard]] Tick heartbeat_tick() const;
  [[nodiscard]] bool is_heartbeat_due(Tick tick, Time now) const;
  [[nodiscard]] bool repeats_stream() const;
  /// A packet with the next slice of the predicted state, if any is left.
  Contents begin_packet(Tick tick);
  /// Takes as much of the stream and the state as one packet holds. The state is written to `buffer`.
  Contents fill_packet(Tick tick, std::span<std::uint8_t> buffer, Time now);
  void send_tick(Tick tick, const std::optional<ChecksumReport>& checksum, Time now);
  void send_without_state(Tick tick, Time now);
  void send_packet(const Contents& contents, Time now);
  void send_profiled(Bytes packet, const Contents& contents);
  [[nodiscard]] flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> put_state(const Contents& contents) const;
  [[nodiscard]] bool needs_extras() const;
  [[nodiscard]] bool tells_behind() const { return behind_ != 0 && version_ >= 2; }
  [[nodiscard]] bool tells_of_pause() const { return shared_.paused && version_ >= 2; }
  /// The most that a packet has besides the bytes of its Contents.
  [[nodiscard]] std::size_t overhead(bool with_extras, bool is_real_time) const;

  Shared& shared_;
  replication::Replicator& replicator_;
  const std::atomic<bool>* doorbell_;
  Time rest_until_;
  Tick rest_until_tick_ = 0;
  std::size_t symbols_told_ = 0;
  /// Of the protocol.
  std::uint16_t version_;
  /// It only keeps a reference to `outgoing_` at first.
  replication::Interest interest_;
  /// That of the call under way.
  Desk* desk_ = nullptr;
  ClientProfile* profile_ = nullptr;
  std::unique_ptr<Transport> transport_;
  const Transport* carrier_ = &transport_->carrier();
  protocol::StreamSender outgoing_;
  replication::Budget budget_;
  protocol::StreamReceiver incoming_;
  Traffic traffic_;
  PathCheck path_;
  std::unique_ptr<InputBuffer> inputs_;
  /// This tick's, and how much of it has gone into packets.
  Bytes predicted_;
  std::size_t predicted_taken_ = 0;
  /// The entities that the client has asked about, and that are not answered yet.
  std::vector<std::uint64_t> missing_;
  std::string problem_;

  PlayerId player_;
  std::uint64_t next_sequence_, newest_ack_ = 0;
  Tick last_sent_tick_ = 0;
  Time last_heard_, last_sent_, round_trip_told_;
  std::uint64_t needs_stream_ = 0, stream_ack_told_ = 0;
  std::uint64_t last_command_ = 0;
  /// The first packet to carry the present last_command_; 0 once the client has it.
  std::uint64_t last_command_sequence_ = 0;
  /// For how many ticks in a row the budget has held something back.
  std::uint8_t behind_ = 0;
  bool stream_ack_due_ = false, wants_checksum_ = false, throttled_ = true, stream_had_turn_ = false;
  bool input_report_due_ = false, predicts_ = false, may_predict_ = false;
  bool follows_lines_, told_paused_ = false;
};

}  // namespace tickflock::host
