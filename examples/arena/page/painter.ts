import type { Camera } from "./camera";
import { type Controls, pushOf, stickPixels } from "./controls";
import { type Effects, disc } from "./effects";
import { litArea } from "./fog";
import { type Body, type Fighter, type Vec, type World, ahead, itemColours, radius } from "./world";

const maxPixelRatio = 2;

/** Paints each frame. Its units are the world's, until paintScreen(). */
export class Painter {
  private readonly pen: CanvasRenderingContext2D;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    private readonly effects: Effects,
  ) {
    const pen = canvas.getContext("2d", { alpha: false });
    if (!pen) throw new Error("this browser cannot draw on a canvas");
    this.pen = pen;
  }

  paint(world: World, controls: Controls, now: number): void {
    const { pen, camera } = this;
    const pain = this.effects.pain(now);
    this.clear();
    pen.save();
    pen.translate(innerWidth / 2 + 4 * pain * Math.sin(now / 9), innerHeight / 2 + 4 * pain * Math.cos(now / 7));
    pen.scale(camera.scale, camera.scale);
    pen.translate(-camera.centre.x, -camera.centre.y);
    this.paintFloor(litArea(world));
    this.paintWalls(world.walls);
    for (const pickup of world.pickups) this.paintPickup(pickup, now);
    for (const rocket of world.rockets) this.paintRocket(rocket);
    for (const fighter of world.fighters) {
      if (fighter.health > 0) this.paintFighter(fighter);
    }
    if (world.self?.health) this.ring(world.self.at, radius * 1.6, 0.07, "#ffffffb0");
    this.effects.paint(pen, now);
    pen.restore();
    this.paintScreen(controls, pain);
  }

  private clear(): void {
    const { pen, canvas } = this;
    const ratio = Math.min(devicePixelRatio, maxPixelRatio);
    const [width, height] = [Math.round(innerWidth * ratio), Math.round(innerHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.lineCap = "round";
    pen.fillStyle = "#05070f";
    pen.fillRect(0, 0, innerWidth, innerHeight);
  }

  private paintFloor(lit: Path2D): void {
    const { pen } = this;
    pen.fillStyle = "#070a16";
    pen.fillRect(-24, -15, 48, 30);
    pen.fillStyle = "#111b36";
    pen.fill(lit);
    pen.fillStyle = "#4f6bff1c";
    for (let x = -22; x < 24; x += 2) pen.fillRect(x - 0.025, -15, 0.05, 30);
    for (let y = -14; y < 15; y += 2) pen.fillRect(-24, y - 0.025, 48, 0.05);
    this.ring({ x: 0, y: 0 }, 4, 0.12, "#1d2a4f");
  }

  // Layer by layer, so that walls which touch look like one.
  private paintWalls(walls: World["walls"]): void {
    const layers = { "#4f6bff18": 0.35, "#4f6bff30": 0.18, "#7c93ff": 0.06, "#1a2450": 0 };
    for (const [colour, grown] of Object.entries(layers)) {
      this.pen.fillStyle = colour;
      this.pen.beginPath();
      for (const { left, top, right, bottom } of walls) {
        this.pen.roundRect(left - grown, top - grown, right - left + 2 * grown, bottom - top + 2 * grown, grown);
      }
      this.pen.fill();
    }
  }

  private paintPickup({ item, at }: World["pickups"][number], now: number): void {
    disc(this.pen, at, 0.75 + 0.08 * Math.sin(now / 200), `${itemColours[item]}26`);
    // A cross, or a star.
    const [arms, width] = item === "Medkit" ? [4, 0.28] : [7, 0.1];
    for (let arm = 0; arm < arms; arm++) {
      this.line(at, ahead(at, (2 * Math.PI * arm) / arms, 0.46 - width / 2), width, itemColours[item]);
    }
  }

  private paintRocket({ at, heading, colour }: Body): void {
    this.effects.exhaust(ahead(at, heading, -0.7));
    this.line(ahead(at, heading, -0.55), at, 0.32, colour);
    disc(this.pen, at, 0.16, "white");
  }

  private paintFighter({ at, heading, colour, name, health }: Fighter): void {
    const { pen } = this;
    disc(pen, at, radius * 1.6, `${colour}1c`);
    disc(pen, at, radius, "#0b1020");
    this.ring(at, radius - 0.07, 0.15, colour);
    this.line(at, ahead(at, heading, radius * 1.55), 0.26, colour);
    disc(pen, at, 0.24, "white");

    const [left, y] = [at.x - 0.7, at.y - 1.2];
    this.line({ x: left, y }, { x: left + 1.4, y }, 0.16, "#ffffff22");
    this.line({ x: left, y }, { x: left + (1.4 * health) / 100, y }, 0.16, health > 35 ? colour : "#f43f5e");
    // In pixels, since a browser may refuse a font that is a fraction of one high.
    pen.save();
    pen.translate(at.x, y - 0.3);
    pen.scale(1 / this.camera.scale, 1 / this.camera.scale);
    pen.font = "600 11px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = colour;
    pen.fillText(name, 0, 0);
    pen.restore();
  }

  private paintScreen({ runStick, aimStick }: Controls, pain: number): void {
    this.pen.fillStyle = `rgb(244 63 94 / ${0.13 * pain})`;
    if (pain > 0) this.pen.fillRect(0, 0, innerWidth, innerHeight);
    for (const stick of [runStick, aimStick]) {
      if (!stick) continue;
      const [{ x, y }, push] = [stick.from, pushOf(stick)];
      this.ring(stick.from, stickPixels, 2, "#ffffff40");
      disc(this.pen, { x: x + push.x * stickPixels, y: y + push.y * stickPixels }, 22, "#ffffff50");
    }
  }

  private line(from: Vec, to: Vec, lineWidth: number, strokeStyle: string): void {
    const pen = Object.assign(this.pen, { lineWidth, strokeStyle });
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
    pen.stroke();
  }

  private ring(at: Vec, size: number, lineWidth: number, strokeStyle: string): void {
    const pen = Object.assign(this.pen, { lineWidth, strokeStyle });
    pen.beginPath();
    pen.arc(at.x, at.y, size, 0, 2 * Math.PI);
    pen.stroke();
  }
}
