// Where the player's team can see. This only lights the floor: it is the server that hides what lies in the dark.
import type { Wall } from "./arena";
import { type Vec, type World, ahead } from "./world";

/** In a larger team, the other fighters light nothing. */
const maxEyes = 12;
const farthest = 60;
/** A ray goes this far to each side of a corner, in radians. */
const pastCorner = 1e-4;

export function litArea({ self, fighters, walls }: World): Path2D {
  const area = new Path2D();
  if (!self) return area;
  const teammates = fighters.filter((fighter) => fighter.side === self.side && fighter !== self);
  for (const { at } of [self, ...teammates].slice(0, maxEyes)) {
    const outline = new Path2D();
    for (const { x, y } of outlineSeenFrom(at, walls)) outline.lineTo(x, y);
    area.addPath(outline);
  }
  return area;
}

function outlineSeenFrom(eye: Vec, walls: Wall[]): Vec[] {
  return walls
    .flatMap(({ left, top, right, bottom }) =>
      [left, right].flatMap((x) => [top, bottom].map((y) => Math.atan2(y - eye.y, x - eye.x))),
    )
    .flatMap((heading) => [heading - pastCorner, heading + pastCorner])
    .sort((a, b) => a - b)
    .map((heading) => ahead(eye, heading, distanceToWall(eye, heading, walls)));
}

function distanceToWall(eye: Vec, heading: number, walls: Wall[]): number {
  const [x, y] = [Math.cos(heading), Math.sin(heading)];
  let nearest = farthest;
  for (const { left, top, right, bottom } of walls) {
    const enters = Math.max(((x > 0 ? left : right) - eye.x) / x, ((y > 0 ? top : bottom) - eye.y) / y);
    const leaves = Math.min(((x > 0 ? right : left) - eye.x) / x, ((y > 0 ? bottom : top) - eye.y) / y);
    if (enters >= 0 && enters < leaves) nearest = Math.min(nearest, enters);
  }
  return nearest;
}
