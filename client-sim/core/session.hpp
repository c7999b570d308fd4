#pragma once

#include <array>
#include <deque>
#include <map>
#include <tickflock/client.hpp>
#include <tickflock/random.hpp>

#include "client-sim/core/channel.hpp"
#include "client-sim/core/decoder.hpp"

namespace tickflock {

/// All of a Client. session.cpp keeps it connected and sends; receiving.cpp reads what arrives.
class Client::Session {
 public:
  Session(Endpoint endpoint, ClientOptions options);

  void begin();
  void update(Time now);
  std::uint64_t queue_command(std::vector<Table> tables);
  void set_view(const Rect& view);
  void check();
  void leave();
  void reconnect(Endpoint endpoint);

  ClientOptions options;
  State state = State::joining;
  Goodbye goodbye;
  Welcome welcome;
  Stats stats;
  detail::ReplicaData data;

  ecs::detail::Signal<std::uint64_t, std::string_view> refused;
  ecs::detail::Signal<std::uint64_t, Duration> applied;
  ecs::detail::Signal<const Check&> checked;
  ecs::detail::Signal<State> state_changed;
  /// By the client's own type.
  std::map<const Type*, ecs::detail::Signal<Bytes>> events;

  [[nodiscard]] std::size_t pending_commands() const { return commands_.size(); }

 private:
  struct Command {
    std::uint64_t number;
    std::vector<Table> tables;
    std::optional<Time> sent;
  };

  // session.cpp
  void set_state(State next);
  void keep_connected(Time now);
  void drop_channel(Goodbye why, Time now);
  void send_join(Time now);
  Bytes write_join();
  void fill_stream(Time now);
  void send_acks(Time now);

  // receiving.cpp
  void receive(Bytes bytes, Time arrival);
  void fail(Reason reason, std::string text);
  void read_message(Bytes bytes, Time arrival);
  void read_welcome(const wire::Welcome& message, Time arrival);
  void read_event(const wire::Record& event);
  void read_state(const wire::ServerPacket& packet, unsigned place, Time arrival);
  void confirm_commands(std::uint64_t last, Time arrival);
  void compare();

  Endpoint endpoint_;
  Random random_;
  client::Decoder decoder_{data};
  flatbuffers::FlatBufferBuilder builder_{256};
  std::array<std::uint8_t, protocol::min_secret_bytes> secret_{};

  std::unique_ptr<client::Channel> channel_;
  /// Why the link must go, found while it was in the middle of a call.
  std::optional<Goodbye> failure_;
  std::optional<Time> trying_since_;
  Time next_dial_, leave_deadline_;
  unsigned failed_dials_ = 0;
  std::uint32_t attempt_ = 0;
  std::size_t max_message_bytes_ = 0;

  std::deque<Command> commands_;
  /// How many of them the present link's stream has.
  std::size_t streamed_ = 0;
  bool view_due_ = false, leave_streamed_ = false;
  std::uint64_t last_notice_ = 0;
  /// Commands up to this one are kept, or are in Stats::commands_lost already.
  std::uint64_t counted_as_lost_ = 0;

  struct ServerChecksum {
    Rect view;
    detail::Checksum value;
    std::uint64_t last_notice, updates;
  };
  bool wants_check_ = false;
  /// For the replica's tick.
  std::optional<ServerChecksum> checksum_;
  std::uint64_t updates_before_channel_ = 0;
};

}  // namespace tickflock
