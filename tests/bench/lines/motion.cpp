// Plays movement to one client on virtual time, and prints its bytes and how far off it is drawn as a line of JSON.
//
//   tickflock-bench-motion LOSS_PERCENT                   a thousand movers, each sent somewhere every two seconds
//   tickflock-bench-motion LOSS_PERCENT FILE.csv RATE     25 copies of a recording, with rows of frame,id,x,y
#include <algorithm>
#include <cmath>
#include <complex>
#include <fstream>
#include <iostream>
#include <map>
#include <movers.hpp>
#include <tickflock/interpolator.hpp>
#include <tickflock/testing.hpp>
#include <unordered_map>
#include <walkers.hpp>

namespace {

using namespace std::chrono_literals;
using tickflock::Tick;
using Point = std::complex<double>;
/// Where each id is.
using Frame = std::map<std::uint64_t, Point>;

constexpr double steps_per_unit = 128;
constexpr float world_size = 256;

struct Movement {
  unsigned rate;
  std::size_t length;
  /// Is called for each frame in turn.
  std::function<Frame(std::size_t)> frame;
};

Movement movers_under_orders() {
  constexpr unsigned rate = 30;
  constexpr std::size_t count = 1000;
  constexpr std::size_t movers_per_order = 10;
  constexpr std::size_t ticks_between_orders = std::size_t{2} * rate;
  constexpr double step = 4.0 / rate;
  auto next = [random = tickflock::Random(1), places = Frame(), targets = Frame()](std::size_t tick) mutable {
    const auto anywhere = [&] { return Point{random.between(-128, 128), random.between(-128, 128)}; };
    for (std::uint64_t id = 0; id < count; ++id) {
      const std::uint64_t player = id / movers_per_order;
      if (tick == 0) places[id] = anywhere();
      if (id % movers_per_order == 0 && (tick == 0 || (tick + player) % ticks_between_orders == 0))
        targets[player] = anywhere();
      const Point way = targets[player] - places[id];
      if (std::abs(way) > step) places[id] += way * (step / std::abs(way));
    }
    return places;
  };
  return {rate, std::size_t{120} * rate, next};
}

Movement copies_of(const std::string& path, unsigned rate) {
  constexpr std::uint64_t side = 5;
  constexpr std::uint64_t copies = side * side;
  std::ifstream file(path);
  std::string heading;
  std::getline(file, heading);
  std::vector<Frame> frames;
  std::size_t frame = 0;
  std::uint64_t id = 0;
  double x = 0;
  double y = 0;
  for (char comma = 0; file >> frame >> comma >> id >> comma >> x >> comma >> y;) {
    frames.resize(std::max(frames.size(), frame + 1));
    frames[frame][id] = {x, y};
  }
  if (frames.empty() || !file.eof()) throw std::runtime_error(path + ": cannot read it as rows of frame,id,x,y");
  return {rate, frames.size(), [frames](std::size_t tick) {
            Frame all;
            for (std::uint64_t copy = 0; copy < copies; ++copy) {
              const auto shift = [](std::uint64_t place) { return (20 * static_cast<double>(place)) - 40; };
              for (const auto& [own, place] : frames[(tick + (copy * frames.size() / copies)) % frames.size()])
                all[(copy << 32U) + own] = place + Point(shift(copy % side), shift(copy / side));
            }
            return all;
          }};
}

/// Compares what is drawn with where each entity really was at the moment that is drawn.
class Errors {
 public:
  void note(tickflock::ecs::EntityId id, Tick tick, Point place) {
    lives_.try_emplace(id, Life{tick, {}}).first->second.places.push_back(place);
  }

  void compare(tickflock::ecs::EntityId id, double moment, Point drawn) {
    const Life& life = lives_.at(id);
    const double age = moment - static_cast<double>(life.first);
    if (age < 0 || age + 1 >= static_cast<double>(life.places.size())) return;
    const auto before = static_cast<std::size_t>(age);
    const Point truth =
        life.places[before] + ((life.places[before + 1] - life.places[before]) * (age - std::floor(age)));
    steps_.push_back(static_cast<float>(std::abs(drawn - truth) * steps_per_unit));
  }

  float percentile(double share) {
    const auto rank = steps_.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(steps_.size() - 1));
    std::ranges::nth_element(steps_, rank);
    return *rank;
  }

 private:
  struct Life {
    Tick first;
    std::vector<Point> places;
  };

  std::unordered_map<tickflock::ecs::EntityId, Life> lives_;
  std::vector<float> steps_;
};

template <class Types, class Position>
void play(const Movement& movement, double loss) {
  tickflock::testing::Fixture<Types> fixture([](auto& /*world*/) {},
                                             {.settings = {.tick_rate = movement.rate, .world_size = world_size}});
  tickflock::Client& client = *fixture.join({}, {.latency = 50ms, .loss = loss}).client;
  tickflock::Interpolator interpolator(client.replica());
  Errors errors;
  double ticks_behind = 0;
  double draws = 0;
  fixture.on_frame = [&](tickflock::Time now) {
    interpolator.update(now);
    ticks_behind += static_cast<double>(fixture.world().tick()) - interpolator.tick();
    ++draws;
    for (const tickflock::Replica::Entity entity : client.replica().entities()) {
      const auto [x, y] = interpolator.get<Position>(entity);
      errors.compare(entity.id(), interpolator.tick(), {x, y});
    }
  };

  std::map<std::uint64_t, typename Types::Game::Entity> entities;
  const std::uint64_t bytes_before = client.stats().bytes_received;
  std::size_t rows = 0;
  for (std::size_t tick = 0; tick < movement.length; ++tick) {
    const Frame frame = movement.frame(tick);
    rows += frame.size();
    std::erase_if(entities, [&](const auto& entry) {
      if (!frame.contains(entry.first)) entry.second.destroy();
      return !frame.contains(entry.first);
    });
    for (const auto& [id, place] : frame) {
      auto& entity = entities[id];
      if (!entity) entity = fixture.world().game.create();
      entity.replace(Position{static_cast<float>(place.real()), static_cast<float>(place.imag())});
      errors.note(entity.id(), fixture.world().tick() + 1, place);
    }
    fixture.tick();
  }
  const auto bytes = static_cast<double>(client.stats().bytes_received - bytes_before);
  std::cout << R"({"bytes_per_row": )" << bytes / static_cast<double>(rows) << R"(, "p99_steps": )"
            << errors.percentile(0.99) << R"(, "worst_steps": )" << errors.percentile(1) << R"(, "behind_ms": )"
            << 1000 * ticks_behind / draws / movement.rate << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const double loss = std::stod(words.at(1)) / 100;
  if (words.size() == 2) {
    play<movers::Types, movers::Position>(movers_under_orders(), loss);
  } else {
    play<walkers::Types, walkers::Position>(copies_of(words[2], static_cast<unsigned>(std::stoul(words.at(3)))), loss);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "tickflock-bench-motion: " << error.what() << "\n";
  return 1;
}
