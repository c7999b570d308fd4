#include <stdexcept>

#include "client-sim/core/session.hpp"

namespace tickflock {

Client::Client(Endpoint endpoint, ClientOptions options)
    : session_(std::make_unique<Session>(std::move(endpoint), std::move(options))) {}
Client::~Client() = default;

void Client::update(Time now) { session_->update(now); }
std::uint64_t Client::send_tables(std::vector<Table> tables) { return session_->queue_command(std::move(tables)); }
void Client::set_view(const Rect& view) { session_->set_view(view); }
void Client::check() { session_->check(); }
void Client::leave() { session_->leave(); }
void Client::reconnect(Endpoint endpoint) { session_->reconnect(std::move(endpoint)); }

void Client::join_anew() {
  if (state() != State::closed) throw std::logic_error("cannot join anew while the session goes on; leave() first");
  session_->begin();
}

Client::State Client::state() const { return session_->state; }
const Goodbye& Client::goodbye() const { return session_->goodbye; }
const Client::Welcome& Client::welcome() const { return session_->welcome; }
const Schema* Client::schema() const { return session_->data.schema ? &*session_->data.schema : nullptr; }
const std::optional<Rect>& Client::view() const { return session_->options.view; }
Replica Client::replica() const { return Replica(session_->data); }
std::size_t Client::pending_commands() const { return session_->pending_commands(); }

Client::Stats Client::stats() const {
  Stats stats = session_->stats;
  stats.updates = session_->data.updates;
  return stats;
}

ecs::Subscription Client::on_table(const Type& type, std::function<void(Bytes)> handler) {
  const Schema* own = session_->options.schema;
  if (own == nullptr || own->find(type.name) != &type)
    throw std::logic_error("cannot listen to " + type.name + ": set ClientOptions::schema to its game's");
  return session_->events[&type].subscribe(std::move(handler));
}

ecs::Subscription Client::on_refusal(std::function<void(std::uint64_t, std::string_view)> handler) {
  return session_->refused.subscribe(std::move(handler));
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

}  // namespace tickflock
