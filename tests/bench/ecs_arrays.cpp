// The floor: plain arrays, with a bitset for each group and collector.
#include <algorithm>
#include <vector>

#include "ecs_workload.hpp"

namespace bench {
namespace {

class Bits {
 public:
  explicit Bits(std::size_t size) : words_((size + 63) / 64) {}

  void set(std::size_t at) { words_[at / 64] |= std::uint64_t{1} << (at % 64); }
  void reset(std::size_t at) { words_[at / 64] &= ~(std::uint64_t{1} << (at % 64)); }

  template <class Visit>
  void each(Visit visit) const {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
        visit((word * 64) + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }

  template <class C>
  std::uint64_t drain(const std::vector<C>& values) {
    std::uint64_t sum = 0;
    each([&](std::size_t at) { sum += digest(values[at]); });
    std::ranges::fill(words_, 0);
    return sum;
  }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t total = 0;
    for (const std::uint64_t word : words_) total += static_cast<std::uint64_t>(std::popcount(word));
    return total;
  }

 private:
  std::vector<std::uint64_t> words_;
};

struct Columns : Work {
  explicit Columns(std::size_t size)
      : positions(size), directions(size), targets(size), movers(size), moved(size), turned(size) {
    for (std::size_t at = 0; at < size; ++at) fill(at);
  }

  void fill(std::size_t at) {
    positions[at] = start_of(at);
    directions[at] = {1, 0};
    targets[at] = target_of(at);
  }

  std::vector<Position> positions;
  std::vector<Direction> directions;
  std::vector<Target> targets;
  Bits movers, moved, turned;
};

struct Moving final : Columns {
  Moving(std::size_t size, unsigned percent) : Columns(size) {
    for (std::size_t at = 0; at < size; ++at) {
      if (moves(at, percent)) movers.set(at);
    }
  }

  std::uint64_t run() override {
    movers.each([&](std::size_t at) {
      const Step step = step_towards(positions[at], targets[at]);
      positions[at] = step.position;
      directions[at] = step.direction;
      moved.set(at);
      turned.set(at);
    });
    return moved.drain(positions) + turned.drain(directions);
  }
};

struct Churning final : Columns {
  explicit Churning(std::size_t size) : Columns(size), sprites(size), placed(size), drawn(size) {}

  std::uint64_t run() override {
    for (std::size_t at = 0; at < sprites.size(); ++at) {
      fill(at);
      sprites[at] = {1};
      for (Bits* set : {&placed, &movers, &drawn, &moved}) set->set(at);
    }
    const std::uint64_t sum = moved.drain(positions) + placed.count() + movers.count() + drawn.count();
    for (std::size_t at = 0; at < sprites.size(); ++at) {
      for (Bits* set : {&placed, &movers, &drawn}) set->reset(at);
    }
    return sum + placed.count();
  }

  std::vector<Sprite> sprites;
  Bits placed, drawn;
};

struct Reading final : Columns {
  using Columns::Columns;

  std::uint64_t run() override {
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < positions.size(); ++at) sum += digest(positions[at]) ^ digest(directions[at]);
    return sum;
  }
};

}  // namespace

Contestant arrays() { return {"Arrays", make<Moving>, make<Churning>, make<Reading>}; }

}  // namespace bench
