#include "tests/support/journaling.hpp"

#include <sstream>

namespace tickflock::testing {

Journaling::Journaling(VirtualNetwork& scene, const Options& options)
    : folder(std::make_shared<MemoryFolder>(options.seed)),
      scene_(scene),
      server_(internals(scene)),
      host_{.schema = *server_.game.schema,
            .counters = server_.counters,
            .confirm_after = options.confirm_after,
            .folder = [this] { return folder; },
            .post = [this](auto chore, auto file) { chores_.emplace_back(chore, std::move(file)); },
            .min_growth_bytes = options.min_growth_bytes} {
  server_.on_open = [this, interval = options.interval](host::Room& room, const host::RoomState* saved) {
    if (!file_) file_ = std::make_shared<storage::SaveFile>(host_, room.name(), file_name);
    file_->open(saved != nullptr);
    room.observe(
        std::make_unique<storage::Journal>(room, file_, host_, storage::Journal::Options{.interval = interval}));
  };
  restart();
}

Journaling::~Journaling() {
  server_.room.reset();
  server_.on_open = nullptr;
}

void Journaling::run_chore(std::size_t place) {
  const auto [chore, file] = chores_.at(place);
  chores_.erase(chores_.begin() + static_cast<std::ptrdiff_t>(place));
  if (const auto own = file.lock()) own->run(chore);
}

void Journaling::run_all_chores() {
  while (!chores_.empty()) run_chore();
}

void Journaling::tick(unsigned count) {
  for (; count > 0; --count) {
    scene_.tick();
    run_all_chores();
  }
}

storage::Recovered Journaling::recover(const std::string& contents) const {
  std::istringstream in(contents);
  return storage::recover(storage::read_save(in, *server_.game.schema), server_.game, std::string(host::main_room),
                          server_.options.settings);
}

void Journaling::restart() {
  server_.room.reset();
  file_.reset();
  chores_.clear();
  const std::optional<std::string> contents = folder->contents(file_name);
  if (!contents) return server_.open_room();
  const storage::Recovered recovered = recover(*contents);
  loss = recovered.loss;
  server_.open_room(&recovered.state);
}

void Journaling::stop() {
  server_.room->close({Reason::stopping, "the server is stopping", true});
  run_all_chores();
}

bool Journaling::is_saved_exactly() {
  // Between the state and the tick's packets, since sending forgets the notices that have arrived.
  struct Witness final : host::Room::Observer {
    explicit Witness(std::shared_ptr<std::string> own) : save(std::move(own)) {}
    void sending(const host::Room& room, Time /*now*/) override {
      if (save.use_count() == 1) return;
      host::RoomState state;
      room.capture(state);
      state.shown_until = 0;
      *save = storage::write_save(state, room.simulation().schema());
    }
    void ticked(const host::Room& /*room*/, Time /*now*/) override {}
    void closing(const host::Room& /*room*/, Reason /*reason*/) override {}
    std::shared_ptr<std::string> save;
  };
  const auto seen = std::make_shared<std::string>();
  server_.room->observe(std::make_unique<Witness>(seen));
  scene_.tick();  // a restored room first catches up
  file_->save_soon();
  scene_.tick();
  host::RoomState merged = file_->read_memory().value().state;
  merged.shown_until = 0;
  return storage::write_save(merged, *server_.game.schema) == *seen;
}

}  // namespace tickflock::testing
