import type { Point } from "../shared/gestures";
import type { Area } from "./types";

/** In pixels for each unit. */
const scales = { min: 1e-5, max: 2000 };
/** The server takes none beyond ten times this. */
const maxCoordinate = 1e8;
const fitMargin = 1.12;

/** The part of the ground that the map shows. */
export class Viewport {
  centre: Point = { x: 0, y: 0 };
  scale = 8;
  /** A schema does not say which way its game draws y. */
  yIsUp = true;

  constructor(private readonly canvas: HTMLCanvasElement) {}

  get area(): Area {
    const [halfWidth, halfHeight] = [this.canvas.clientWidth, this.canvas.clientHeight].map(
      (side) => side / 2 / this.scale,
    );
    const { x, y } = this.centre;
    return { min_x: x - halfWidth, min_y: y - halfHeight, max_x: x + halfWidth, max_y: y + halfHeight };
  }

  toScreen(x: number, y: number): Point {
    const { centre, scale, canvas } = this;
    return {
      x: canvas.clientWidth / 2 + (x - centre.x) * scale,
      y: canvas.clientHeight / 2 + (y - centre.y) * scale * this.ySign,
    };
  }

  toGround({ x, y }: Point): Point {
    const { centre, scale, canvas } = this;
    return {
      x: centre.x + (x - canvas.clientWidth / 2) / scale,
      y: centre.y + ((y - canvas.clientHeight / 2) / scale) * this.ySign,
    };
  }

  /** Moves the ground under `from` to `to`, and magnifies it about there. */
  drag(from: Point, to: Point, zoom: number): void {
    const held = this.toGround(from);
    this.scale = within(this.scale * zoom, scales.min, scales.max);
    const now = this.toGround(to);
    this.moveTo(this.centre.x + held.x - now.x, this.centre.y + held.y - now.y);
  }

  moveTo(x: number, y: number): void {
    this.centre = { x: within(x, -maxCoordinate, maxCoordinate), y: within(y, -maxCoordinate, maxCoordinate) };
  }

  fit({ min_x, min_y, max_x, max_y }: Area, leastSide: number): void {
    const scaleFor = (pixels: number, side: number) => pixels / (Math.max(side, leastSide) * fitMargin);
    const scale = Math.min(
      scaleFor(this.canvas.clientWidth, max_x - min_x),
      scaleFor(this.canvas.clientHeight, max_y - min_y),
    );
    this.scale = within(scale, scales.min, scales.max);
    this.moveTo((min_x + max_x) / 2, (min_y + max_y) / 2);
  }

  get ySign(): number {
    return this.yIsUp ? -1 : 1;
  }
}

function within(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}
