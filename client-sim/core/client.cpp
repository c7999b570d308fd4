// The C++ face of a Session: it adds the game's own types, and turns misuse into exceptions.
#include <stdexcept>

#include "client-sim/core/session.hpp"
#include "client-sim/core/typed_events.hpp"
#include "protocol/base/text.hpp"

namespace tickflock {
namespace {

template <class Error>
void throw_if_any(const std::string& problem) {
  if (!problem.empty()) throw Error(problem);
}

}  // namespace

Client::Client(Endpoint endpoint, ClientOptions options)
    : session_(std::make_unique<detail::ClientSession>(std::move(endpoint), std::move(options))) {
  throw_if_any<std::invalid_argument>(session_->start());
}
Client::~Client() = default;

void Client::update(Time now) { session_->update(now); }
void Client::set_view(const Rect& view) { throw_if_any<std::invalid_argument>(session_->set_view(view)); }
void Client::leave() { session_->leave(); }
void Client::reconnect(Endpoint endpoint) { session_->reconnect(std::move(endpoint)); }

void Client::join_anew() {
  if (session_->is_drawing) throw std::logic_error("cannot join anew in a scene's handler; do it after its update()");
  if (state() == State::closed) session_->clear_replica();
  throw_if_any<std::logic_error>(session_->join_anew());
}

void Client::check() {
  if (!session_->options.decode) throw std::logic_error("cannot check a client that does not decode");
  session_->check();
}

std::uint64_t Client::send_tables(std::vector<Table> tables) {
  for (const Table& table : tables) client::require_own(session_->options.schema, *table.first, "send");
  if (state() == State::leaving || state() == State::closed) throw std::logic_error(session_->why_not_send());
  throw_if_any<std::length_error>(session_->why_not_send());
  return session_->commands.push(std::move(tables), nullptr);
}

void Client::set_input_values(const Type& type, std::span<const detail::Value> values) {
  client::require_own(session_->options.schema, type, "set");
  if (welcome().player == 0) return;
  const detail::Binding& binding = session_->data.bindings[session_->options.schema->index_of(type)];
  const std::vector<Field>& fields = binding.type->fields;
  std::array<detail::Value, detail::max_input_fields> theirs;
  for (std::size_t at = 0; at < fields.size(); ++at) theirs[at] = {fields[at].layout.default_bits};
  for (std::size_t at = 0; at < values.size(); ++at) theirs[binding.fields[at]] = values[at];
  throw_if_any<std::invalid_argument>(session_->set_input(*binding.type, theirs));
}

std::vector<std::uint8_t> Client::export_session() const { return session_->exported(); }
Client::State Client::state() const { return session_->state; }
const Goodbye& Client::goodbye() const { return session_->goodbye; }
const Client::Welcome& Client::welcome() const { return session_->welcome; }
const Schema* Client::schema() const { return session_->data.schema.get(); }
const std::optional<Rect>& Client::view() const { return session_->options.view; }
Replica Client::replica() const { return Replica(session_->data); }
Client::Stats Client::stats() const { return session_->stats(); }
std::size_t Client::pending_commands() const { return session_->commands.size(); }
const std::vector<ListedRoom>& Client::rooms() const { return session_->room_list.rooms; }

ecs::Subscription Client::on_table(const Type& type, std::function<void(Bytes)> handler) {
  return client::listen_to(type, session_->data, session_->event_received, std::move(handler));
}

ecs::Subscription Client::on_refusal(std::function<void(std::uint64_t, std::string_view)> handler) {
  return session_->refused.subscribe([handler = std::move(handler)](std::uint64_t command, std::string_view reason) {
    handler(command, protocol::printable(reason, protocol::max_reason_bytes));
  });
}
ecs::Subscription Client::on_applied(std::function<void(std::uint64_t, Duration)> handler) {
  return session_->applied.subscribe(std::move(handler));
}
ecs::Subscription Client::on_check(std::function<void(const Check&)> handler) {
  return session_->checked.subscribe(std::move(handler));
}
ecs::Subscription Client::on_state(std::function<void(State)> handler) {
  return session_->state_changed.subscribe(std::move(handler));
}
ecs::Subscription Client::on_announcement(std::function<void(std::string_view)> handler) {
  return session_->announced.subscribe(std::move(handler));
}

}  // namespace tickflock
