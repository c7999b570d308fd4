// The part of the C API that runs a session.
#include <cmath>

#include "client-sim/c/handle.hpp"

using namespace tickflock;
using namespace tickflock::c;

static_assert(TICKFLOCK_STATE_CLOSED == static_cast<int>(Client::State::closed) &&
              TICKFLOCK_REASON_MOVED == static_cast<int>(Reason::moved) &&
              TICKFLOCK_REASON_OTHER_GAME == static_cast<int>(Reason::other_game));

namespace {

/// A century, which still fits a Duration.
constexpr double max_seconds = 3e9;

}  // namespace

tickflock_client::tickflock_client(std::function<void()> poll_sockets, Endpoint endpoint, ClientOptions options)
    : poll(std::move(poll_sockets)), session(std::move(endpoint), std::move(options)) {
  session.data.restarted
      .subscribe([this] {
        if (catalogue.schema == session.data.schema) return;
        catalogue = Catalogue(session.data.schema);
        compounds.clear();
      })
      .detach();
}

std::optional<Time> c::time_of(double seconds) {
  if (!(std::abs(seconds) <= max_seconds)) return std::nullopt;
  return Time(from_seconds(seconds));
}

tickflock_status c::open(std::function<void()> poll, Endpoint endpoint, const tickflock_options& options,
                         tickflock_client** client, const Schema* schema) {
  if (!(options.resume_seconds >= 0)) return bad_argument("resume_seconds must be 0 or more");
  if (options.session == nullptr && options.session_size != 0) return bad_argument("session is NULL, but has a size");
  ClientOptions own{.schema = schema};
  if (options.room != nullptr) endpoint.room = options.room;
  if (options.token != nullptr) own.token = options.token;
  if (options.resume_seconds != 0) own.resume_timeout = from_seconds(std::min(options.resume_seconds, max_seconds));
  if (const std::string problem = read_lobby_options(options, own); !problem.empty()) return bad_argument(problem);
  own.session.assign(options.session, options.session + options.session_size);
  auto made = std::make_unique<tickflock_client>(std::move(poll), std::move(endpoint), std::move(own));
  if (const std::string problem = made->session.start(); !problem.empty()) return bad_argument(problem);
  if (options.scene != 0) {
    const detail::Rules* rules = detail::linked_rules;
    made->scene = std::make_unique<client::Director>(made->session, rules != nullptr ? *rules : detail::Rules());
    made->shown = &made->scene->drawn();
  }
  *client = made.release();
  return TICKFLOCK_OK;
}

tickflock_status tickflock_update(tickflock_client* client, double now) {
  return outside_handler(client, [&]() -> tickflock_status {
    const std::optional<Time> time = time_of(now);
    if (!time) return bad_time();
    client->compounds.clear();
    client->poll();
    client->session.update(*time);
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_set_view(tickflock_client* client, float min_x, float min_y, float max_x, float max_y) {
  return guard({client}, [&] {
    return status_of(TICKFLOCK_BAD_ARGUMENT, client->session.set_view({min_x, min_y, max_x, max_y}));
  });
}

tickflock_status tickflock_leave(tickflock_client* client) {
  return guard({client}, [&] {
    client->session.leave();
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_close(tickflock_client* client) {
  return outside_handler(client, [&] {
    client->session.close();
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_join_anew(tickflock_client* client) {
  return outside_handler(client, [&] { return status_of(TICKFLOCK_WRONG_STATE, client->session.join_anew()); });
}

tickflock_status tickflock_export_session(tickflock_client* client, const uint8_t** bytes, size_t* size) {
  return guard({client, static_cast<const void*>(bytes), size}, [&] {
    client->exported = client->session.exported();
    *bytes = client->exported.data();
    *size = client->exported.size();
    return status_of(TICKFLOCK_WRONG_STATE, *size == 0 ? "there is no session to export before the welcome" : "");
  });
}

tickflock_status tickflock_destroy(tickflock_client* client) {
  if (client == nullptr) return TICKFLOCK_OK;
  return outside_handler(client, [&] {
    delete client;
    return TICKFLOCK_OK;
  });
}

int32_t tickflock_get_state(const tickflock_client* client) {
  return static_cast<std::int32_t>(client != nullptr ? client->session.state : Client::State::closed);
}

const tickflock_welcome* tickflock_get_welcome(tickflock_client* client) {
  if (client == nullptr || client->session.welcome.player == 0) return nullptr;
  const client::Session& session = client->session;
  const Client::Welcome& from = session.welcome;
  client->welcome = {session.data.schema->name().c_str(),
                     from.room.c_str(),
                     from.player,
                     from.tick_rate,
                     from.epoch,
                     from.world_size,
                     from.max_view,
                     static_cast<std::uint32_t>(session.max_message_bytes)};
  return &client->welcome;
}

const tickflock_goodbye* tickflock_get_goodbye(tickflock_client* client) {
  if (client == nullptr) return nullptr;
  const Goodbye& from = client->session.goodbye;
  client->goodbye = {static_cast<std::int32_t>(from.reason), from.resumable ? 1 : 0, from.text.c_str()};
  const bool has_had_one =
      from.reason != Reason::unknown || !from.text.empty() || client->session.state == Client::State::closed;
  return has_had_one ? &client->goodbye : nullptr;
}

const tickflock_stats* tickflock_get_stats(tickflock_client* client) {
  if (client == nullptr) return nullptr;
  const Client::Stats from = client->session.stats();
  client->stats = {from.bytes_sent,    from.bytes_received, from.packets_received,
                   from.updates,       from.commands_sent,  client->session.commands.size(),
                   from.commands_lost, from.reconnects,     to_seconds(from.round_trip),
                   from.inputs_due,    from.inputs_missed,  client->scene ? client->scene->corrections() : 0};
  return &client->stats;
}
