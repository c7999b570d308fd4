// Saves and recordings whose checksums are right, whatever is in their frames. The first byte picks the format.
#include <lab.hpp>
#include <movers_game.hpp>
#include <sstream>
#include <tickflock/testing.hpp>

#include "server/host/storage/frames.hpp"
#include "server/host/storage/replay.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

using namespace tickflock;

std::string framed(const storage::Format& format, Bytes input) {
  std::string file;
  const auto append = [&](const auto& bytes) { file.append(bytes.begin(), bytes.end()); };
  append(storage::file_header(format));
  for (std::uint64_t chain = 0; !input.empty();) {
    const storage::Buffer frame = fuzz::next_piece(input, 65535);
    append(storage::frame_header(frame, chain));
    append(frame);
  }
  return file;
}

void restore(const std::string& file) {
  testing::Fixture<lab::Types> scene([](World<lab::Types>&) {});
  try {
    scene.restart(file);
  } catch (const std::runtime_error&) {
    return;
  }
  scene.join();
  scene.world().game.create(lab::Count{});
  scene.tick();
  scene.restart(scene.save());
}

void replay(const std::string& file) {
  std::istringstream in(file);
  try {
    storage::replay(in, detail::define_game<movers::Types>([](movers::World& world) { movers::set_up(world, {}); }),
                    [](const storage::FlagValues&) {});
  } catch (const storage::BadFile& refusal) {
    fuzz::require(refusal.what()[0] != '\0', "a refusal gives a reason");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const Bytes frames(data + 1, size - 1);
  if (data[0] % 2 == 0) {
    restore(framed(storage::save_format, frames));
  } else {
    replay(framed(storage::recording_format, frames));
  }
  return 0;
}
