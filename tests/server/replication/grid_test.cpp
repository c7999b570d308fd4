// Cells that exist only while they are used, and what that is for.
#include <set>

#include "server/replication/quadtree.hpp"
#include "server/testing/internals.hpp"
#include "tests/support/lab_scene.hpp"

namespace tickflock::testing {
namespace {

using lab::At;
using namespace replication;

TEST(Cells, TheirSizeHoldsInAWorldOfAnySize) {
  for (const float world_size : {65536.0F, 1e6F}) {
    LabScene scene({.settings = {.world_size = world_size, .cell_size = 32, .max_view = 96}});
    const auto near = scene.game().create(At{40, 40});
    scene.game().create(At{450, 450});
    scene.game().create(At{100, 0});
    const Player& player = scene.join();
    EXPECT_CONVERGES(scene, player);
    EXPECT_EQ(player.client->replica().size(), 1) << world_size;
    EXPECT_TRUE(player.client->replica().find(near.id()));
  }
}

// With a cost for each empty cell, 10^18 of them would never finish.
TEST(Cells, EmptyOnesCostNothingToJoinMoveAndLeave) {
  LabScene scene({.settings = {.world_size = 1e6F, .cell_size = 0.001F}});
  const auto walker = scene.game().create(At{-4000, 9000});
  const Player& player = scene.join();
  EXPECT_CONVERGES(scene, player);
  player.client->set_view({0, -4e5F, 4e5F, 4e5F});
  EXPECT_TRUE(scene.run_until([&] { return player.client->replica().size() == 0; }));
  walker.replace(At{4000, 9000});
  EXPECT_TRUE(scene.run_until([&] { return player.client->replica().size() == 1; }));
  player.client->leave();
  EXPECT_TRUE(scene.run_until([&] { return player.client->state() == State::closed; }));
}

TEST(Cells, ACrowdThatDropsAtOnceHarmsNobodyAndCanResumeAtOnce) {
  LabScene scene({.settings = {.world_size = 1024, .cell_size = 4}});
  Random random(1);
  const auto anywhere = [&] { return static_cast<float>(random.between(-512, 512)); };
  for (int count = 0; count < 6000; ++count) scene.game().create(At{anywhere(), anywhere()});
  const Player& resident = scene.join();
  std::vector<Player*> crowd(20);
  for (Player*& player : crowd) player = &scene.connect();
  scene.tick(10);
  for (const Player* player : crowd) player->path->blackout = true;
  ASSERT_TRUE(scene.run_until([&] { return internals(scene).room->connected() == 1; }));

  // Their views are freed over several ticks, while chunks come and go under them.
  EXPECT_GT(internals(scene).room->departed(), 0);
  for (const Player* player : crowd) player->path->blackout = false;
  for (const auto entity : scene.game().entities()) entity.replace(At{anywhere(), anywhere()});
  EXPECT_CONVERGES(scene, resident);
  for (const Player* player : crowd) EXPECT_CONVERGES(scene, *player);
  EXPECT_EQ(internals(scene).room->departed(), 0);
}

TEST(Cells, AViewThatOnceHeldTheWorldMovesAsQuicklyAsAnyOther) {
  LabScene scene({.settings = {.world_size = 1024, .cell_size = 4}});
  for (int x = -500; x < 500; x += 4) {
    for (int y = 100; y < 500; y += 4) scene.game().create(At{static_cast<float>(x), static_cast<float>(y)});
  }
  const auto lone = scene.game().create(At{0, -300});
  const Player& player = scene.join();
  player.client->set_view(Rect::around(0, -100, 8, 8));
  scene.run(6s);
  for (int move = 0; move < 6; ++move) {
    player.client->set_view(Rect::around(0, move % 2 == 0 ? -300 : -100, 8, 8));
    scene.tick();
    EXPECT_EQ(player.client->replica().find(lone.id()).has_value(), move % 2 == 0) << move;
  }
}

TEST(Backlog, ATickOfASlowLinkLooksOnlyAtWhatComesAndGoes) {
  constexpr std::uint32_t waiting = 10'000;
  Backlog backlog;
  ecs::detail::Bitset pending;
  pending.grow(waiting);
  std::uint32_t weighed = 0;
  const auto add_every_chunk = [&] {
    for (std::uint32_t handle = 0; handle < waiting; ++handle) pending.set(handle);
    backlog.add_all(pending, [&](std::uint32_t handle) { return ++weighed, handle == 77 ? 4.0 : 1.0; });
  };
  for (std::uint32_t handle = 0; handle < waiting; ++handle) backlog.begin_use(handle);
  add_every_chunk();
  EXPECT_EQ(backlog.take(), 77);
  backlog.note_sent(77);
  add_every_chunk();
  EXPECT_EQ(weighed, waiting + 1);
}

/// The tree only hands back the addresses of chunks and interests.
template <class T>
T* stand_in(auto& object) {
  return reinterpret_cast<T*>(&object);
}

/// A quadtree beside plain lists of the same cells and views.
class QuadtreeModel {
 public:
  explicit QuadtreeModel(std::uint64_t seed) : random_(seed), side_(1 + below(70)), tree_(side_) {}

  void change_something() {
    const Place place{below(side_), below(side_)};
    if (Cell* cell = tree_.find(place)) {
      tree_.erase(*cell);
      EXPECT_EQ(cells_.erase({place.x, place.y}), 1);
    } else {
      Cell& made = cells_[{place.x, place.y}];
      made = {.chunks = {stand_in<Chunk>(made)}, .place = place};
      tree_.insert(made);
    }
    View& view = views_.at(static_cast<std::size_t>(below(static_cast<int>(views_.size()))));
    tree_.unlist(view.listing);
    view.cells = random_.chance(0.2) ? CellRange() : any_range();
    if (!view.cells.empty()) tree_.list(*stand_in<Interest>(view), view.cells, view.listing);
  }

  void compare_cells() {
    const CellRange range = any_range();
    const CellRange except = any_range();
    const std::span<Chunk* const> chunks = tree_.chunks_in(range, except);
    const std::multiset<Chunk*> found(chunks.begin(), chunks.end());
    std::multiset<Chunk*> expected;
    for (const auto& [key, cell] : cells_) {
      if (range.contains(cell.place) && !except.contains(cell.place)) expected.insert(cell.chunks[0]);
    }
    EXPECT_EQ(found, expected);
  }

  void compare_interests() {
    const Place place{below(side_), below(side_)};
    std::multiset<const Interest*> found;
    std::multiset<const Interest*> expected;
    tree_.for_each_interest(place, [&](const Interest& interest) { found.insert(&interest); });
    for (View& view : views_) {
      if (view.cells.contains(place)) expected.insert(stand_in<Interest>(view));
    }
    EXPECT_EQ(found, expected);
  }

 private:
  struct View {
    CellRange cells;
    Quadtree::Listing listing;
  };

  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }

  CellRange any_range() {
    const Place first{below(side_), below(side_)};
    return {first.x, first.y, first.x + below(side_ - first.x), first.y + below(side_ - first.y)};
  }

  Random random_;
  int side_;
  Quadtree tree_;
  std::map<std::pair<int, int>, Cell> cells_;
  std::array<View, 12> views_;
};

TEST(Quadtree, FindsWhatAPlainSearchFinds) {
  for (std::uint64_t seed = 1; seed <= 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    QuadtreeModel model(seed);
    for (int step = 0; step < 400 && !HasFailure(); ++step) {
      model.change_something();
      model.compare_cells();
      model.compare_interests();
    }
  }
}

}  // namespace
}  // namespace tickflock::testing
