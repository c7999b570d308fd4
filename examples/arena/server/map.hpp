#pragma once

#include <array>
#include <vector>

#include "../geometry.hpp"

// The arena is 48 by 30, around the origin. Its four quarters mirror each other.
namespace arena {

constexpr std::array<Vec, 8> spawn_points{
    {{-21, -12}, {21, 12}, {21, -12}, {-21, 12}, {-21, 0}, {21, 0}, {0, -13}, {0, 13}}};
constexpr std::array<std::pair<Item, Vec>, 6> depots{{{Item::Medkit, {-12, -9}},
                                                      {Item::Medkit, {12, 9}},
                                                      {Item::Medkit, {12, -9}},
                                                      {Item::Medkit, {-12, 9}},
                                                      {Item::Flare, {0, -7.5F}},
                                                      {Item::Flare, {0, 7.5F}}}};

inline std::vector<Wall> map_walls() {
  std::vector<Wall> walls{{-25, -16, 25, -15}, {-25, 15, 25, 16}, {-25, -15, -24, 15}, {24, -15, 25, 15},
                          {-3, -10, 3, -9},    {-3, 9, 3, 10},    {-17, -2, -16, 2},   {16, -2, 17, 2}};
  const std::array<Wall, 3> quarter{{{8, 5, 15, 6}, {8, 6, 9, 11}, {17, 8, 19, 10}}};
  for (const auto [left, top, right, bottom] : quarter) {
    walls.insert(walls.end(), {{left, top, right, bottom},
                               {-right, top, -left, bottom},
                               {left, -bottom, right, -top},
                               {-right, -bottom, -left, -top}});
  }
  return walls;
}

}  // namespace arena
