// A whole session as the client reads it: packets, stream, welcome, schema, symbols, blocks and events.
#include <lab.hpp>
#include <tickflock/client.hpp>
#include <tickflock/mirror.hpp>

#include "protocol/wire/constants.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

class OpenConnection final : public tickflock::Connection {
 public:
  const Status& update(tickflock::Time /*now*/) override { return status_; }
  void send(tickflock::Bytes packet, tickflock::Time /*now*/) override {
    tickflock::fuzz::require(packet.size() <= tickflock::protocol::max_packet_bytes, "a packet fits a datagram");
  }

 private:
  Status status_{.open = true, .trusted = true};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickflock;
  Bytes input(data, size);
  const bool typed = size % 2 == 0;
  Connection::Receive receive;
  const auto dial = [&](Connection::Receive next) {
    return receive = std::move(next), std::make_unique<OpenConnection>();
  };
  Client client({"fuzz", "", dial}, {.schema = typed ? &lab::Types::schema() : nullptr, .seed = 1});
  lab::Game game;
  std::optional<Mirror<lab::Game>> mirror;
  if (typed) {
    mirror.emplace(client.replica(), game);
    client.on_event<lab::News>([](const lab::News&) {}).detach();
    client.send(lab::Order{});
  }
  client.check();
  for (Time now = Time() + std::chrono::hours(1); !input.empty(); now += std::chrono::milliseconds(30)) {
    client.update(now);
    if (client.state() == Client::State::closed || client.state() == Client::State::resuming) break;
    if (client.state() == Client::State::joining && !client.goodbye().text.empty()) break;
    receive(fuzz::next_piece(input, protocol::max_packet_bytes), now);
    if (mirror) mirror->update(now);
  }
  for (const Replica::Entity entity : client.replica().entities()) {
    for (const Type& type : client.schema()->types()) {
      for (std::size_t at = 0; entity.has(type) && at < type.fields.size(); ++at) {
        if (type.fields[at].type == Scalar::text) {
          fuzz::require(entity.text(type, at).size() <= 0xFFFF, "a text is bounded");
        } else {
          static_cast<void>(entity.number(type, at));
        }
      }
    }
  }
  return 0;
}
