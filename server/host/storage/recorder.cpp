#include "server/host/storage/recorder.hpp"

#include <sys/utsname.h>

#include "server/host/storage/checksum.hpp"
#include "server/host/storage/world_format.hpp"

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;

/// What a killed server's recording lacks at most, while the disk keeps up.
constexpr auto batch_time = 250ms;
/// A checksum reads the whole world, so a larger one has it every second tick, and so on, down to one a second.
constexpr std::size_t entities_checked_per_tick = 5000;

class RoomRecorder final : public host::Room::Observer {
 public:
  RoomRecorder(RecordingFile& file, std::uint64_t number, const host::Room& room, const host::RoomState* saved)
      : file_(file), number_(number), checked_(room.current_tick()) {
    if (file_.stopped()) return;
    const std::uint64_t sum = take_checksum(room);
    const sim::State& start = saved != nullptr ? saved->simulation : state_;
    try {
      Builder builder(stored_size(start));
      const auto world = write_world(builder, start);
      const auto opening = stored::CreateOpeningDirect(builder, room.name().c_str(), world, saved != nullptr, sum);
      builder.Finish(stored::CreateEntry(builder, number_, opening));
      file_.append(builder.Release());
    } catch (const std::length_error& error) {
      file_.give_up(error.what());
    }
  }

  void stepping(const sim::Simulation& simulation) override {
    if (file_.stopped()) return;
    running_ = simulation.stage().tick + 1;
    inputs_ = write_inputs(builder_, simulation.stage().inputs);
  }

  void ticked(const host::Room& room, Time now) override {
    if (running_) {
      const Tick interval = std::min<Tick>(1 + (room.simulation().world().entity_count() / entities_checked_per_tick),
                                           room.simulation().stage().settings.tick_rate);
      end_tick(room, *running_ - checked_ >= interval);
    }
    if (now < next_batch_ || ticks_.empty()) return;
    next_batch_ = now + batch_time;
    write_batch(false);
  }

  void closing(const host::Room& room, Reason reason) override {
    if (running_) {
      ticks_.push_back(stored::CreateTick(builder_, *running_, inputs_, false, 0, true));
    } else if (reason != Reason::room_failed && checked_ != room.current_tick() && !file_.stopped()) {
      end_tick(room, true);
    }
    write_batch(true);
  }

 private:
  std::uint64_t take_checksum(const host::Room& room) {
    room.simulation().capture(state_);
    checked_ = room.current_tick();
    return checksum(state_, room.simulation().schema(), room.simulation().schema());
  }

  void end_tick(const host::Room& room, bool check) {
    if (check || !inputs_.IsNull())
      ticks_.push_back(
          stored::CreateTick(builder_, room.current_tick(), inputs_, check, check ? take_checksum(room) : 0));
    running_.reset();
    inputs_ = 0;
  }

  void write_batch(bool closed) {
    builder_.Finish(stored::CreateEntryDirect(builder_, number_, 0, &ticks_, closed));
    file_.append(builder_.Release());
    builder_.Clear();
    ticks_.clear();
  }

  RecordingFile& file_;
  std::uint64_t number_;
  sim::State state_;
  Tick checked_;
  /// The tick under way, and its inputs.
  std::optional<Tick> running_;
  flatbuffers::Offset<StoredInputs> inputs_;

  Builder builder_;
  std::vector<flatbuffers::Offset<stored::Tick>> ticks_;
  Time next_batch_;
};

}  // namespace

std::string describe_build() {
  utsname system{};
  uname(&system);
  return std::string("Tickflock " TICKFLOCK_VERSION ", compiler " __VERSION__ ", ") + system.machine;
}

Recorder::Recorder(const Options& options, const Schema& schema, const RoomSettings& settings, const FlagValues& flags,
                   DiskWatch& disk, host::Counters& counters)
    : file_(options.file, options.max_bytes, disk, counters) {
  Builder builder;
  std::vector<flatbuffers::Offset<stored::Setting>> values;
  for (const auto& [name, value] : flags)
    values.push_back(stored::CreateSettingDirect(builder, name.c_str(), value.c_str()));
  const auto own_schema = put_bytes(builder, schema.layout().bytes);
  const auto build = builder.CreateString(describe_build());
  builder.Finish(stored::CreateRecording(builder, own_schema, build, static_cast<std::uint16_t>(settings.tick_rate),
                                         settings.world_size, settings.max_entities, builder.CreateVector(values),
                                         to_seconds(settings.max_rewind),
                                         static_cast<std::uint16_t>(settings.send_rate)));
  file_.append(builder.Release());
}

Recorder::~Recorder() {
  Builder builder;
  builder.Finish(stored::CreateEntry(builder));
  file_.append(builder.Release());
}

std::unique_ptr<host::Room::Observer> Recorder::observer(const host::Room& room, const host::RoomState* saved) {
  return std::make_unique<RoomRecorder>(file_, ++rooms_, room, saved);
}

}  // namespace tickflock::storage
