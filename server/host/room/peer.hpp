#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tickflock/room_settings.hpp>

#include "protocol/wire/messages.hpp"
#include "protocol/wire/stream.hpp"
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
    /// No tick has run since the last packets.
    bool paused = false;
    Traffic traffic;
    flatbuffers::FlatBufferBuilder builder{2048};
    std::vector<std::uint8_t> padded;
  };

  Peer(Shared& shared, std::unique_ptr<Transport> transport, PlayerId player, std::uint16_t version, const Rect& view,
       Time now);

  void prefetch() const {
    interest_.prefetch();
    replication::fetch(transport_.get());
  }

  /// Closes the connection. After that it can only be destroyed, which takes longer the more that it sees.
  void hang_up() {
    transport_.reset();
    interest_.stop_following();
  }

  /// Takes in what has arrived, before the tick `next`. Returns what was wrong with a packet, or nothing.
  [[nodiscard]] std::string receive(Tick next, Time now);
  [[nodiscard]] bool lost(Time now) const;

  /// Queues a message that the client must have read before it can read any later state.
  void push_prerequisite(Bytes message);
  void send(Tick tick, std::uint64_t last_command, const std::optional<ChecksumReport>& checksum, Time now);

  /// The client has acknowledged a packet, so its round trip is known.
  [[nodiscard]] bool has_measured() const { return newest_ack_ != 0; }
  /// It asked, and can be sent a whole tick to compare with.
  [[nodiscard]] bool wants_checksum() const { return wants_checksum_ && !throttled_; }

  [[nodiscard]] bool follows_lines() const { return follows_lines_; }
  [[nodiscard]] protocol::StreamSender& outgoing() { return outgoing_; }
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
  [[nodiscard]] bool is_heartbeat_due(Tick tick, Time now) const;
  [[nodiscard]] bool repeats_stream() const;
  /// A packet with the next slice of the predicted state, if any is left.
  Contents begin_packet(Tick tick);
  /// Takes as much of the stream and the state as one packet holds. The state is written to `buffer`.
  Contents fill_packet(Tick tick, std::span<std::uint8_t> buffer, Time now);
  void send_tick(Tick tick, const std::optional<ChecksumReport>& checksum, Time now);
  void send_without_state(Tick tick, Time now);
  void send_packet(const Contents& contents, Time now);
  [[nodiscard]] flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> put_state(const Contents& contents) const;
  [[nodiscard]] bool needs_extras() const;
  [[nodiscard]] bool tells_behind() const { return behind_ != 0 && version_ >= 2; }
  /// The most that a packet has besides the bytes of its Contents.
  [[nodiscard]] std::size_t overhead(bool with_extras, bool is_real_time) const;

  Shared& shared_;
  replication::Replicator& replicator_;
  std::unique_ptr<Transport> transport_;
  protocol::StreamSender outgoing_;
  replication::Interest interest_;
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

  PlayerId player_;
  /// Of the protocol.
  std::uint16_t version_;
  std::uint64_t next_sequence_, newest_ack_ = 0;
  Tick last_sent_tick_ = 0;
  Time last_heard_, last_sent_, round_trip_told_;
  std::uint64_t needs_stream_ = 0, stream_ack_told_ = 0;
  std::size_t symbols_told_ = 0;
  std::uint64_t last_command_ = 0;
  /// The first packet to carry the present last_command_; 0 once the client has it.
  std::uint64_t last_command_sequence_ = 0;
  /// For how many ticks in a row the budget has held something back.
  std::uint8_t behind_ = 0;
  bool stream_ack_due_ = false, wants_checksum_ = false, throttled_ = true, stream_had_turn_ = false;
  bool input_report_due_ = false, predicts_ = false;
  bool follows_lines_, told_paused_ = false;
};

}  // namespace tickflock::host
