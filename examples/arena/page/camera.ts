import type { Vec } from "./world";

/** The map with its outer walls, and a margin. */
const halfWidth = 25.5;
const halfHeight = 17.5;
const leastPixelsPerUnit = 17;
/** While it follows, it goes this far past the edge, so that the player is not hidden by a panel or a thumb. */
const overshoot = 5;

/** Shows the whole arena if it fits the screen, and otherwise follows the player. */
export class Camera {
  scale = 1;
  centre: Vec = { x: 0, y: 0 };

  follow(point: Vec): void {
    this.scale = Math.max(leastPixelsPerUnit, Math.min(innerWidth / halfWidth, innerHeight / halfHeight) / 2);
    this.centre = {
      x: within(point.x, halfWidth - innerWidth / 2 / this.scale),
      y: within(point.y, halfHeight - innerHeight / 2 / this.scale),
    };
  }

  toWorld({ x, y }: Vec): Vec {
    return {
      x: this.centre.x + (x - innerWidth / 2) / this.scale,
      y: this.centre.y + (y - innerHeight / 2) / this.scale,
    };
  }
}

function within(value: number, most: number): number {
  const fits = most < 0.01;
  return fits ? 0 : Math.max(-most - overshoot, Math.min(most + overshoot, value));
}
