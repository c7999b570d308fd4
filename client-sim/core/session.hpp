#pragma once

#include <string>
#include <tickflock/client.hpp>

#include "client-sim/core/checker.hpp"
#include "client-sim/core/command_queue.hpp"
#include "client-sim/core/decoder.hpp"
#include "client-sim/core/dialer.hpp"
#include "client-sim/core/input_sampler.hpp"
#include "client-sim/core/lobby_request.hpp"
#include "client-sim/core/notice_queue.hpp"
#include "client-sim/core/ticket.hpp"

namespace tickflock::client {

/// The client's end of a session, under both tickflock::Client and the C API. It goes from joining to closed, and hands
/// each part of a packet to the class that deals with it.
///
/// It throws for nothing that a server or a caller does, because WebAssembly cannot catch. A function that returns a
/// string returns what is wrong, or nothing.
class Session {
 public:
  using State = Client::State;

  Session(Endpoint endpoint, ClientOptions client_options);
  /// Checks the options, and takes up the session that they name. Call it once, before anything else.
  [[nodiscard]] std::string start();

  void update(Time now);
  [[nodiscard]] std::string why_not_send() const;
  [[nodiscard]] std::string set_view(const Rect& view);
  [[nodiscard]] std::string set_input(const Type& type, std::span<const detail::Value> values);
  void check();
  void leave();
  void reconnect(Endpoint endpoint);
  /// For a handler that wants to close: passes over the rest of the packet.
  void stop_reading();
  // Not from a handler, unless it is that of the state `closed`.
  void close();
  void clear_replica() { decoder_.clear(); }
  /// The replica stays until the welcome.
  [[nodiscard]] std::string join_anew();

  /// Before the welcome, it is the one that the client was made from, if any.
  [[nodiscard]] std::vector<std::uint8_t> exported() const;
  [[nodiscard]] Client::Stats stats() const;
  [[nodiscard]] const Dialer& dialer() const { return dialer_; }

  ClientOptions options;
  State state = State::joining;
  /// What update() must attend to. With many clients in a process its time goes on fetching memory, so these lie beside
  /// `state`, and spare it a look at each part that is not in use.
  bool has_notices = false, has_inputs = false, has_scene = false;
  Goodbye goodbye;
  Client::Welcome welcome;
  std::size_t max_message_bytes = 0;
  /// As the newest packet says.
  bool is_paused = false;
  detail::ReplicaData data;
  CommandQueue commands;
  InputSampler inputs{data};
  RoomList room_list;

  ecs::detail::Signal<> welcomed;
  ecs::detail::Signal<State> state_changed;
  /// The reason is as the server sent it.
  ecs::detail::Signal<std::uint64_t, std::string_view> refused;
  ecs::detail::Signal<std::uint64_t, Duration> applied;
  ecs::detail::Signal<const Notice&> event_received;
  ecs::detail::Signal<std::string_view> announced;
  /// Of this player's predicted state at a tick. The server is asked for that while anyone listens.
  ecs::detail::Signal<Tick, const wire::PredictedSlice&> slice_received;
  /// A scene is in the middle of a frame, and is calling its handlers.
  bool is_drawing = false;
  /// At the end of each update(), once there has been a scene.
  ecs::detail::Signal<Time> updated;
  ecs::detail::Signal<const Client::Check&> checked;

 private:
  [[nodiscard]] bool has_joined() const { return ticket_.player != 0; }
  void set_state(State next);
  void fail(Reason reason, std::string text);

  void keep_connected(Time now);
  void send_what_is_due(Channel& channel, Time now);
  void hang_up(const Goodbye& why, Time now);
  [[nodiscard]] Bytes write_join();
  void fill_stream(Channel& channel, Time now);
  void send_packets(Channel& channel, Time now, bool with_inputs = false);

  void receive(Bytes bytes, Time arrival);
  void read_rooms(const wire::RoomList& part);
  void read_messages(Channel& channel, const wire::ServerPacket& packet, Time arrival);
  void read_message(Channel& channel, const wire::ServerMessage& message, Time arrival);
  void read_welcome(Channel& channel, const wire::Welcome& message, Time arrival);
  [[nodiscard]] std::string adopt_schema(Bytes bytes);
  void read_event(const wire::ServerMessage& message, Time arrival);
  void hand_on(const Notice& notice) const;
  void hand_on_ready_notices(Time now);
  void hand_on_all_notices();
  void advance_to(Channel& channel, Tick tick, const wire::ServerPacket& packet, Time arrival);
  bool apply_state(Bytes blocks, Tick tick);
  void read_large_block(Channel& channel, const wire::LargeBlock& block, const wire::ServerPacket& packet,
                        Time arrival);
  void read_state(Channel& channel, const wire::ServerPacket& packet, unsigned place, Time arrival);
  void confirm_commands(std::uint64_t last, Time arrival);

  Dialer dialer_;
  Decoder decoder_{data};
  Checker checker_{data};
  NoticeQueue notices_{data};
  flatbuffers::FlatBufferBuilder builder_{256};
  Ticket ticket_;
  std::uint64_t holder_;
  bool has_sent_join_ = false, is_following_ = false;
  Client::Stats traffic_;
  /// Why the connection must go, found while it was in the middle of a call.
  std::optional<Goodbye> failure_;
  /// Set by the next update, whenever a leave has made progress.
  std::optional<Time> leave_deadline_;
};

}  // namespace tickflock::client

/// The public headers do not name the namespace `client`, which a program may want for a variable.
struct tickflock::detail::ClientSession final : client::Session {
  using Session::Session;
};

/// For the engine's classes that a program makes from its Client.
struct tickflock::detail::SessionAccess {
  static client::Session& of(const Client& client) { return *client.session_; }
};
