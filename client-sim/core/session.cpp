#include "client-sim/core/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "protocol/base/secure_random.hpp"
#include "protocol/base/text.hpp"

namespace tickflock {
namespace {

using namespace std::chrono_literals;

constexpr auto join_interval = 200ms;
constexpr double first_backoff_seconds = 0.1;
constexpr double max_backoff_seconds = 2;
/// A server that was never reached and fails this often is not there.
constexpr unsigned max_first_dials = 5;
constexpr auto leave_timeout = 3s;

}  // namespace

Client::Session::Session(Endpoint endpoint, ClientOptions client_options)
    : options(std::move(client_options)),
      endpoint_(std::move(endpoint)),
      random_(options.seed ? *options.seed : protocol::secure_random()) {
  if (options.token.size() > protocol::max_token_bytes) {
    throw std::invalid_argument(fmt::format("the token has {} bytes, and at most {} fit a join", options.token.size(),
                                            protocol::max_token_bytes));
  }
  if (!endpoint_.room.empty() && !protocol::is_room_name(endpoint_.room)) {
    throw std::invalid_argument(
        fmt::format("a room's name is 1 to {} letters, digits, - and _", protocol::max_room_name_bytes));
  }
  if (options.view) set_view(*options.view);
  data.own_schema = options.schema;
  begin();
}

void Client::Session::begin() {
  protocol::secure_random(secret_);
  decoder_.clear();
  welcome = {};
  commands_.clear();
  stats.commands_sent = stats.last_applied = stats.commands_lost = counted_as_lost_ = last_notice_ = 0;
  trying_since_.reset();
  failed_dials_ = 0;
  next_dial_ = {};
  set_state(State::joining);
}

void Client::Session::set_state(State next) {
  if (std::exchange(state, next) != next) state_changed.emit(next);
}

std::uint64_t Client::Session::queue_command(std::vector<Table> tables) {
  for (const Table& table : tables) {
    if (options.schema == nullptr || options.schema->find(table.first->name) != table.first) {
      throw std::logic_error("cannot send " + table.first->name + ": set ClientOptions::schema to its game's");
    }
  }
  if (state == State::leaving || state == State::closed)
    throw std::logic_error("cannot send a command: the client is leaving or closed; check state() first");
  if (commands_.size() >= max_pending_commands) {
    throw std::length_error(
        fmt::format("cannot send a command: {} are waiting; check pending_commands() first", commands_.size()));
  }
  commands_.push_back({++stats.commands_sent, std::move(tables), std::nullopt});
  return stats.commands_sent;
}

void Client::Session::set_view(const Rect& view) {
  if (!view.valid()) throw std::invalid_argument("a view must be finite, with min no more than max");
  view_due_ = view_due_ || options.view != view;
  options.view = view;
}

void Client::Session::check() {
  if (!options.decode) throw std::logic_error("cannot check a client that does not decode");
  wants_check_ = true;
  if (channel_) channel_->hurry();
}

void Client::Session::leave() {
  if (state == State::closed || state == State::leaving) return;
  leave_deadline_ = {};
  set_state(State::leaving);
}

void Client::Session::reconnect(Endpoint endpoint) {
  endpoint_ = std::move(endpoint);
  if (channel_ && !failure_) failure_ = Goodbye{Reason::unreachable, "changing to " + endpoint_.address, true};
}

void Client::Session::update(Time now) {
  if (state == State::closed) return;
  keep_connected(now);
  if (!channel_ || !channel_->heard()) return;
  if (channel_->welcomed) fill_stream(now);
  channel_->outgoing.rewind_if_stalled(
      now, (stats.round_trip * 5 / 4) + 30ms + from_seconds(1.0 / std::max(1U, welcome.tick_rate)));
  if (channel_->has_news(now)) send_acks(now);
}

void Client::Session::send_acks(Time now) { stats.bytes_sent += channel_->send(builder_, wants_check_, now); }

void Client::Session::keep_connected(Time now) {
  if (state == State::leaving) {
    if (leave_deadline_ == Time()) leave_deadline_ = now + leave_timeout;
    if (now > leave_deadline_) {
      drop_channel({Reason::left, "you left, but the server did not confirm it"}, now);
      return;
    }
  }
  if (!channel_) {
    if (now < next_dial_) return;
    if (!trying_since_) trying_since_ = now;
    ++attempt_;
    channel_ = std::make_unique<client::Channel>(now);
    channel_->connection = endpoint_.dial([this](Bytes bytes, Time arrival) { receive(bytes, arrival); });
  }
  const Connection::Status& status = channel_->connection->update(now);
  if (!failure_) failure_ = status.failure;
  if (status.open) channel_->note_open(now);
  if (!failure_ && now - channel_->last_heard() > protocol::connection_timeout)
    failure_ = Goodbye{Reason::unreachable, "no answer", true};
  const bool sends_token = !options.token.empty() && welcome.player == 0;
  if (!failure_ && status.open && sends_token && !status.trusted) {
    failure_ = Goodbye{Reason::untrusted,
                       endpoint_.address + " is not verified, so it was sent no token; give its fingerprint or its CA"};
  }
  if (failure_) {
    drop_channel(*failure_, now);
  } else if (status.open && !channel_->heard() && now - channel_->join_sent >= join_interval) {
    send_join(now);
  }
}

void Client::Session::drop_channel(Goodbye why, Time now) {
  channel_.reset();
  failure_.reset();
  goodbye = std::move(why);
  const bool joined = welcome.player != 0;
  if (!trying_since_) trying_since_ = now;
  const bool out_of_time = now - *trying_since_ >= (joined ? options.resume_timeout : options.join_timeout);
  if (goodbye.resumable && (out_of_time || (!joined && failed_dials_ + 1 >= max_first_dials))) {
    goodbye = {goodbye.reason, "cannot reach " + endpoint_.address + ": " + goodbye.text};
  }
  if (state == State::leaving && goodbye.reason == Reason::session_gone) goodbye = {Reason::left, "you left"};
  if (!goodbye.resumable) {
    set_state(State::closed);
    return;
  }
  // Spread out, so that a server that comes back is not met by everyone at once.
  const double backoff = std::min(max_backoff_seconds,
                                  std::ldexp(first_backoff_seconds, static_cast<int>(std::min(failed_dials_++, 16U))));
  next_dial_ = now + from_seconds(backoff * random_.between(0.5, 1));
  if (state == State::playing) set_state(State::resuming);
}

void Client::Session::send_join(Time now) {
  if (channel_->join.empty()) std::ranges::copy(write_join(), std::back_inserter(channel_->join));
  channel_->join_sent = now;
  stats.bytes_sent += channel_->send_join(builder_, now);
}

Bytes Client::Session::write_join() {
  const bool resume = welcome.player != 0;
  const auto text = [&](const std::string& value) { return value.empty() ? 0 : builder_.CreateString(value); };
  const wire::Rect view = protocol::to_wire(options.view.value_or(Rect()));
  builder_.Clear();
  const auto room = text(resume ? welcome.room : endpoint_.room);
  const auto token = text(resume ? "" : options.token);
  const auto join = wire::CreateJoin(builder_, protocol::version, room, protocol::put(builder_, secret_), resume, token,
                                     options.view ? &view : nullptr, last_notice_, attempt_, welcome.epoch);
  wire::ClientPacketBuilder packet(builder_);
  packet.add_join(join);
  return protocol::finish(builder_, packet.Finish());
}

void Client::Session::fill_stream(Time now) {
  protocol::StreamSender& stream = channel_->outgoing;
  const auto has_room = [&] { return stream.queued_bytes() < protocol::stream_window_bytes; };
  if (view_due_ && options.view && has_room()) {
    const wire::Rect view = protocol::to_wire(*options.view);
    builder_.Clear();
    stream.push(protocol::finish(builder_, wire::CreateClientMessage(builder_, 0, &view)));
    view_due_ = false;
  }
  for (; streamed_ < commands_.size() && has_room(); ++streamed_) {
    Command& command = commands_[streamed_];
    if (!command.sent) command.sent = now;
    builder_.Clear();
    std::vector<flatbuffers::Offset<wire::Record>> records;
    for (const auto& [type, table] : command.tables) {
      const Type* theirs = data.bindings[options.schema->index_of(*type)].type;
      records.push_back(protocol::put_record(builder_, data.schema->index_of(*theirs), table));
    }
    const auto message = [&] {
      return protocol::finish(
          builder_, wire::CreateClientMessage(builder_, wire::CreateCommandDirect(builder_, command.number, &records)));
    };
    Bytes bytes = message();
    if (bytes.size() > max_message_bytes_) {
      // The server refuses a command with no components, and says why, where a long one would end the session.
      builder_.Clear();
      records.clear();
      bytes = message();
    }
    stream.push(bytes);
  }
  if (state == State::leaving && commands_.empty() && !std::exchange(leave_streamed_, true)) {
    builder_.Clear();
    stream.push(protocol::finish(builder_, wire::CreateClientMessage(builder_, 0, nullptr, true)));
  }
}

}  // namespace tickflock
