#include "server/host/room/transport.hpp"

#include "protocol/wire/messages.hpp"

namespace tickflock::host {

void say_goodbye(Transport& transport, const Goodbye& goodbye) {
  constexpr int copies = 4;
  flatbuffers::FlatBufferBuilder builder(256);
  const auto body = wire::CreateGoodbye(builder, static_cast<wire::Reason>(goodbye.reason),
                                        builder.CreateString(goodbye.text), goodbye.resumable);
  wire::ServerPacketBuilder packet(builder);
  packet.add_goodbye(body);
  const Bytes bytes = protocol::finish(builder, packet.Finish());
  for (int copy = 0; copy < copies; ++copy) transport.send(bytes);
}

}  // namespace tickflock::host
