#include "client-sim/bots/movers/behaviours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <movers.hpp>
#include <numbers>

namespace movers {
namespace {

using tickflock::Client;
using tickflock::Random;
using Point = std::complex<double>;

constexpr double order_interval = 2;
constexpr double speed = 4;
constexpr int max_target_tries = 1000;

Point in_square(Random& random, double side) {
  const double x = random.between(-side / 2, side / 2);
  return {x, random.between(-side / 2, side / 2)};
}

MouseDown at(Point point) { return {static_cast<float>(point.real()), static_cast<float>(point.imag())}; }

class Wanderer final : public tickflock::Behaviour {
 public:
  Wanderer(const Workload& workload, std::size_t bot, Random random)
      : workload_(workload),
        random_(random),
        home_(in_square(random_, workload.world_size - (2 * workload.roam))),
        next_order_(order_interval * static_cast<double>(bot) / static_cast<double>(workload.bots)) {}

  [[nodiscard]] std::optional<tickflock::Rect> view() const override {
    if (workload_.view == 0) return std::nullopt;
    return tickflock::Rect::around(at(home_).x, at(home_).y, workload_.view, workload_.view);
  }

  void start(Client& client) override {
    size_ = client.welcome().world_size;
    if (workload_.world_size != 0 && size_ != workload_.world_size) {
      throw std::runtime_error(
          fmt::format("the workload {} needs a server with --world-size {} --scatter {}, and this one's world is {}",
                      workload_.name, workload_.world_size, workload_.scatter, size_));
    }
    for (std::size_t made = 0; made < workload_.movers; ++made)
      client.send(RightMouse{}, at(movers_.emplace_back(somewhere())));
  }

  void play(Client& client, double seconds) override {
    if (seconds < next_order_ || movers_.empty()) return;
    next_order_ += order_interval;
    Point target = somewhere();
    const auto too_near = [&](Point mover) { return std::abs(target - mover) < workload_.min_trip; };
    for (int tries = 1; tries < max_target_tries && std::ranges::any_of(movers_, too_near); ++tries)
      target = somewhere();
    client.send(LeftMouse{}, at(target));
    // A bot that only acknowledges cannot see its movers, so each works out where they will be.
    for (Point& mover : movers_)
      mover += (target - mover) * std::min(1.0, speed * order_interval / std::abs(target - mover));
  }

 private:
  Point somewhere() {
    if (workload_.roam == 0) return in_square(random_, size_);
    const double radius = workload_.roam * std::sqrt(random_.between(0, 1));
    return home_ + std::polar(radius, random_.between(0, 2 * std::numbers::pi));
  }

  Workload workload_;
  Random random_;
  Point home_;
  double next_order_;
  float size_ = 0;
  std::vector<Point> movers_;
};

class Scripted final : public tickflock::Behaviour {
 public:
  Scripted(std::vector<Click> clicks, std::size_t movers, Random random)
      : clicks_(std::move(clicks)), movers_(movers), random_(random) {}

  void start(Client& client) override {
    for (std::size_t made = 0; made < movers_; ++made)
      client.send(RightMouse{}, at(in_square(random_, client.welcome().world_size)));
  }

  void play(Client& client, double seconds) override {
    for (; next_ < clicks_.size() && clicks_[next_].seconds <= seconds + 1e-6; ++next_) {
      const Click& click = clicks_[next_];
      if (click.right) {
        client.send(RightMouse{}, MouseDown{click.x, click.y});
      } else {
        client.send(LeftMouse{}, MouseDown{click.x, click.y});
      }
    }
  }

 private:
  std::vector<Click> clicks_;
  std::size_t next_ = 0, movers_;
  Random random_;
};

}  // namespace

std::unique_ptr<tickflock::Behaviour> make_wanderer(const Workload& workload, std::size_t bot, Random random) {
  return std::make_unique<Wanderer>(workload, bot, random);
}

std::unique_ptr<tickflock::Behaviour> make_scripted(const std::vector<Click>& script, std::size_t movers,
                                                    std::size_t bot, Random random) {
  std::vector<Click> own;
  std::ranges::copy_if(script, std::back_inserter(own), [&](const Click& click) { return click.bot == bot; });
  return std::make_unique<Scripted>(std::move(own), movers, random);
}

}  // namespace movers
