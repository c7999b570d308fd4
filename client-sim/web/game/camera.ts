import type { Rect } from "../lib";
import type { Point } from "../shared/gestures";

const firstUnitsAcross = 64;
const maxScale = 120;
/** So that a mover is held before any of it is on screen. */
const viewMarginUnits = 2;

/** Maps the world, whose y is up, to CSS pixels, whose y is down. */
export class Camera {
  x = 0;
  y = 0;
  /** Pixels for each unit. */
  scale = 16;
  width = 1;
  height = 1;
  worldSize = 0;
  /** Goes up with each change. */
  revision = 0;
  private maxView = 0;

  resize(width: number, height: number): void {
    this.width = Math.max(1, width);
    this.height = Math.max(1, height);
    this.settle();
  }

  enter(worldSize: number, maxView: number): void {
    if (worldSize !== this.worldSize) this.scale = (1.01 * this.longSide) / Math.min(worldSize, firstUnitsAcross);
    this.worldSize = worldSize;
    this.maxView = maxView;
    this.settle();
  }

  /** Moves the world under `from` to `to`, and magnifies it about there. */
  drag(from: Point, to: Point, zoom = 1): void {
    const held = this.toWorld(from);
    this.scale = this.allowedScale(this.scale * zoom);
    const now = this.toWorld(to);
    this.x += held.x - now.x;
    this.y += held.y - now.y;
    this.settle();
  }

  toWorld({ x, y }: Point): Point {
    return { x: this.x + (x - this.width / 2) / this.scale, y: this.y - (y - this.height / 2) / this.scale };
  }

  screenX(x: number): number {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  screenY(y: number): number {
    return this.height / 2 - (y - this.y) * this.scale;
  }

  /** In whole units, so that a small movement sends nothing. */
  get view(): Rect {
    const halfWidth = this.width / 2 / this.scale + viewMarginUnits;
    const halfHeight = this.height / 2 / this.scale + viewMarginUnits;
    return {
      minX: Math.floor(this.x - halfWidth),
      minY: Math.floor(this.y - halfHeight),
      maxX: Math.ceil(this.x + halfWidth),
      maxY: Math.ceil(this.y + halfHeight),
    };
  }

  private get longSide(): number {
    return Math.max(this.width, this.height);
  }

  private allowedScale(scale: number): number {
    if (this.worldSize === 0) return this.scale;
    const wholeWorld = (0.7 * Math.min(this.width, this.height)) / this.worldSize;
    const largestView = this.maxView > 0 ? this.longSide / this.maxView : 0;
    return Math.max(Math.min(scale, maxScale), Math.min(wholeWorld, maxScale), largestView);
  }

  private settle(): void {
    const inWorld = (coordinate: number) => Math.min(Math.max(coordinate, -this.worldSize / 2), this.worldSize / 2);
    this.scale = this.allowedScale(this.scale);
    this.x = inWorld(this.x);
    this.y = inWorld(this.y);
    this.revision++;
  }
}
