import type { Place } from "./controls";
import type { Position, Types } from "./starter";
import type { Replica } from "./tickflock.mjs";

const sparkleMs = 400;
const maxSparkles = 64;
/** Around the field, in its units. */
const margin = 2;

/** Draws the field in the middle of the canvas, with y upwards. */
export class Painter {
  ownPlace: Place | undefined;

  private readonly pen: CanvasRenderingContext2D;
  private sparkles: { at: Position; born: number }[] = [];
  private pixelsPerUnit = 1;

  constructor(private readonly canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("this browser cannot draw on a canvas");
    this.pen = pen;
  }

  sparkle(x: number, y: number): void {
    this.sparkles = [...this.sparkles.slice(1 - maxSparkles), { at: { x, y }, born: performance.now() }];
  }

  paint(replica: Replica<Types>, ownPlayer: number | undefined): void {
    const entities = [...replica];
    const field = entities.find((entity) => entity.has("Field"))?.get("Field");
    if (!field) return;
    this.paintField(field.side);

    for (const { at, born } of this.sparkles) {
      const age = (performance.now() - born) / sparkleMs;
      if (age < 1) this.paintDisc(at, 0.3 + age, `rgb(255 209 71 / ${(1 - age) / 2})`);
    }
    for (const entity of entities) {
      const at = entity.get("Position");
      const player = entity.get("Owner")?.player;
      if (at && entity.has("Coin")) this.paintDisc(at, 0.3, "rgb(255 209 71)");
      if (at && player) this.paintPlayer(at, player, entity.get("Score")?.coins ?? 0, player === ownPlayer);
    }
  }

  private paintField(side: number): void {
    const { canvas, pen } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    this.pixelsPerUnit = Math.min(canvas.clientWidth, canvas.clientHeight) / (side + 2 * margin);
    const corner = this.placeOf({ x: -side / 2, y: side / 2 });
    pen.fillStyle = "#1d2533";
    pen.fillRect(corner.x, corner.y, side * this.pixelsPerUnit, side * this.pixelsPerUnit);
  }

  private paintPlayer(at: Position, player: number, coins: number, isOwn: boolean): void {
    const { pen } = this;
    const place = this.placeOf(at);
    if (isOwn) {
      this.ownPlace = place;
      this.paintDisc(at, 0.75, "white");
    }
    this.paintDisc(at, 0.6, `hsl(${(player * 137) % 360} 70% 65%)`);
    pen.font = `bold ${0.65 * this.pixelsPerUnit}px system-ui`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.fillStyle = "black";
    pen.fillText(String(coins), place.x, place.y);
  }

  private paintDisc(at: Position, radius: number, colour: string): void {
    const { x, y } = this.placeOf(at);
    this.pen.beginPath();
    this.pen.arc(x, y, radius * this.pixelsPerUnit, 0, 2 * Math.PI);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  private placeOf({ x, y }: Position): Place {
    const { canvas, pixelsPerUnit } = this;
    return { x: canvas.clientWidth / 2 + x * pixelsPerUnit, y: canvas.clientHeight / 2 - y * pixelsPerUnit };
  }
}
