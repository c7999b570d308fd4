// Saves that have steps. After a first byte that is even come frames, which are given right checksums whatever is in
// them. After an odd one comes a file as it is, which tries the telling of torn ends from damage.
#include <sstream>
#include <tickflock/testing.hpp>

#include "server/host/storage/save_frames.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/bank_game.hpp"

namespace {

using namespace tickflock;

std::string framed(Bytes input) {
  const storage::Buffer base = fuzz::next_piece(input, 65535);
  storage::SaveFramer framer(base);
  storage::Buffer file = framer.head();
  file.insert(file.end(), base.begin(), base.end());
  while (!input.empty()) framer.add(fuzz::next_piece(input, 65535), 0, file);
  return {file.begin(), file.end()};
}

void restore(const std::string& file) {
  testing::Fixture<bank::Types> scene(bank::set_up);
  try {
    scene.restart(file);
    scene.tick(2);
  } catch (const std::exception&) {
    return;  // the file is refused, or the game throws for what is in it
  }
  scene.restart(scene.save());
}

void split(const std::string& file) {
  std::istringstream in(file);
  try {
    const storage::SaveFrames frames = storage::read_save_frames(in);
    std::size_t bytes = storage::SaveFramer(frames.base).size() + frames.torn_bytes;
    for (const storage::Buffer& step : frames.steps) bytes += storage::step_header_bytes + step.size();
    fuzz::require(bytes == file.size(), "every byte of a file is in a frame or in its torn end");
  } catch (const storage::BadFile& refusal) {
    fuzz::require(refusal.what()[0] != '\0', "a refusal gives a reason");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const Bytes rest(data + 1, size - 1);
  data[0] % 2 == 0 ? restore(framed(rest)) : split({rest.begin(), rest.end()});
  return 0;
}
