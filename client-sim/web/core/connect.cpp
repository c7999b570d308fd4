// What the browser has in place of c/connect.cpp: a connection whose socket is JavaScript's.
#include "client-sim/c/handle.hpp"
#include "client-sim/core/address.hpp"
#include "client-sim/web/core/host.hpp"

namespace tickflock::web {

class BrowserConnection final : public Connection {
 public:
  BrowserConnection(std::shared_ptr<client::Address> address, Receive receive)
      : address_(std::move(address)), receive_(std::move(receive)) {
    dial(this, address_->ports.current(), address_->socket_target.c_str());
  }

  ~BrowserConnection() override {
    hang_up();
    if (status_.open) {
      address_->ports.note_opened();
    } else {
      address_->ports.note_failed();
    }
  }

  const Status& update(Time /*now*/) override {
    const SocketState state = socket_state();
    status_.open = status_.open || state == SocketState::open;
    if (status_.failure) return status_;
    if (state == SocketState::forbidden && address_->ports.settled()) {
      status_.failure = Goodbye{Reason::unreachable, "this page may not connect to " + address_->to_string()};
    } else if (state == SocketState::lost || state == SocketState::forbidden) {
      status_.failure = Goodbye{Reason::unreachable, status_.open ? "the connection was lost" : "no connection", true};
    }
    return status_;
  }

  void send(Bytes packet, Time /*now*/) override { send_packet(packet.data(), packet.size()); }

  void deliver(Bytes packet, Time arrival) {
    if (packet.data() != nullptr) {
      receive_(packet, arrival);
    } else {
      status_.failure = Goodbye{Reason::bad_message, "the server sent something that is not a packet"};
    }
  }

 private:
  std::shared_ptr<client::Address> address_;
  Receive receive_;
  /// Whom to trust is the browser's affair.
  Status status_{.trusted = true};
};

/// The first five are the parts of the address.
TICKFLOCK_EXPORT("web_connect")
tickflock_status web_connect(const char* scheme, const char* host, std::uint16_t port, const char* path,
                             const char* query, const tickflock_options* options, tickflock_client** client) {
  const auto address = std::make_shared<client::Address>();
  if (const std::string problem = address->read({scheme, host, port, path, query}); !problem.empty())
    return c::bad_argument(problem);
  const auto connect = [address](Connection::Receive receive) {
    return std::make_unique<BrowserConnection>(address, std::move(receive));
  };
  return c::open([] {}, {address->to_string(), address->room, connect}, *options, client);
}

TICKFLOCK_EXPORT("web_listen") tickflock_status web_listen(tickflock_client* client, std::uint32_t kinds) {
  return tickflock_listen(client, kinds, handle, nullptr);
}

/// A null packet stands for a message that cannot be one.
TICKFLOCK_EXPORT("web_receive")
void web_receive(BrowserConnection* connection, const std::uint8_t* packet, std::size_t size, double now) {
  connection->deliver({packet, size}, Time(from_seconds(now)));
}

TICKFLOCK_EXPORT("web_stop_reading") void web_stop_reading(tickflock_client* client) { client->session.stop_reading(); }

TICKFLOCK_EXPORT("web_is_paused") bool web_is_paused(const tickflock_client* client) {
  return client->session.is_paused;
}

TICKFLOCK_EXPORT("web_max_packet_bytes") std::size_t web_max_packet_bytes() { return protocol::max_packet_bytes; }

/// When the client will next try to connect, if it has no connection.
TICKFLOCK_EXPORT("web_next_dial") double web_next_dial(const tickflock_client* client) {
  return to_seconds(client->session.dialer().next_dial().time_since_epoch());
}

}  // namespace tickflock::web
