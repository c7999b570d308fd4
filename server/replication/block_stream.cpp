#include "server/replication/block_stream.hpp"

#include "protocol/wire/block.hpp"
#include "protocol/wire/messages.hpp"

namespace tickflock::replication {

void BlockStream::push(std::uint32_t handle, Tick tick, Bytes block) {
  std::vector<std::uint8_t> state(protocol::max_handle_bytes);
  state.resize(static_cast<std::size_t>(protocol::put_handle(state.data(), handle, -1) - state.data()));
  state.insert(state.end(), block.begin(), block.end());
  flatbuffers::FlatBufferBuilder builder(2 * state.size());
  const auto large = wire::CreateLargeBlockDirect(builder, tick, &state);
  wire::ServerMessageBuilder message(builder);
  message.add_block(large);
  stream_.push(protocol::finish(builder, message.Finish()));
  end_ = stream_.end();
  under_way_.push({handle, end_});
}

}  // namespace tickflock::replication
