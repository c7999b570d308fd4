#pragma once

#include <list>
#include <movers.hpp>
#include <string>
#include <tickflock/ecs.hpp>

// The tutorial's view systems, which turn changes in the replica into changes on screen.
namespace movers {

struct Figure;

/// The linked thing on screen.
struct View {
  std::list<Figure>::iterator figure;
};

using ClientGame = GameWith<View>;

/// All that the painter knows of an entity.
struct Figure {
  tickflock::ecs::Link<ClientGame> link{"figure"};
  std::string image;
  tickflock::PlayerId owner = 0;
  float x = 0, y = 0;
  /// Degrees anticlockwise, of an image that points up.
  float rotation = 0;
};
using Figures = std::list<Figure>;

class ViewFeature final : public tickflock::ecs::Feature {
 public:
  ViewFeature(ClientGame& game, Figures& figures);
};

}  // namespace movers
