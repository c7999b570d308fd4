import type { Shot } from "./arena";
import { type Fighter, type Vec, type World, ahead, radius } from "./world";

/** Something that only looks good. It paints itself at a share of its life, from 0 to 1. */
interface Effect {
  born: number;
  lifeMs: number;
  paint(pen: CanvasRenderingContext2D, share: number): void;
}

const maxEffects = 1500;
/** As in combat.hpp. */
const blastRadius = 3.5;

/** Tracers, sparks, smoke and explosions. */
export class Effects {
  private all: Effect[] = [];
  private shakenAt = -Infinity;

  /** The tracer ends at the first enemy that is drawn in its way. */
  shot({ player, from_x, from_y, to_x, to_y }: Shot, world: World): void {
    const shooter = world.fighters.find((fighter) => fighter.player === player);
    const from = { x: from_x, y: from_y };
    const heading = Math.atan2(to_y - from_y, to_x - from_x);
    const others = world.fighters.filter((fighter) => fighter.side !== shooter?.side && fighter.health > 0);
    const reach = Math.hypot(to_x - from_x, to_y - from_y);
    const end = ahead(from, heading, Math.min(reach, ...others.map(({ at }) => distanceAlong(from, heading, at))));
    const muzzle = ahead(shooter?.at ?? from, heading, 1.7 * radius);
    this.add(160, (pen, share) => {
      pen.strokeStyle = shooter?.colour ?? "white";
      pen.lineWidth = 0.16 * (1 - share);
      pen.beginPath();
      pen.moveTo(muzzle.x, muzzle.y);
      pen.lineTo(end.x, end.y);
      pen.stroke();
    });
    this.add(70, (pen) => disc(pen, muzzle, 0.3, "#fff7d6"));
    this.sparks(end, "#fde68a", 4, 1);
  }

  blast(at: Vec): void {
    this.add(420, (pen, share) => {
      const size = blastRadius * (1 - (1 - share) ** 3) + 0.01;
      const fire = pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, size);
      fire.addColorStop(0, "#fff7d6");
      fire.addColorStop(0.35, "#fb923cb0");
      fire.addColorStop(1, "#f43f5e20");
      disc(pen, at, size, fire);
    });
    this.sparks(at, "#fbbf24", 24, 5);
  }

  hit(victim: Fighter, fatal: boolean, isSelf: boolean): void {
    this.add(140, (pen) => disc(pen, victim.at, radius * 1.2, "white"));
    this.sparks(victim.at, victim.colour, fatal ? 50 : 6, fatal ? 4.5 : 1.8);
    if (isSelf) this.shakenAt = performance.now();
  }

  exhaust(at: Vec): void {
    this.add(380, (pen, share) => disc(pen, at, 0.14 + 0.3 * share, "#fb923c50"));
  }

  /** From 1 when the player has just been hit, down to 0. */
  pain(now: number): number {
    return Math.max(0, Math.min(1, 1 - (now - this.shakenAt) / 300));
  }

  paint(pen: CanvasRenderingContext2D, now: number): void {
    this.all = this.all.filter(({ born, lifeMs }) => now - born < lifeMs);
    pen.save();
    pen.globalCompositeOperation = "lighter";
    for (const effect of this.all) {
      const share = Math.max(0, now - effect.born) / effect.lifeMs;
      pen.globalAlpha = 1 - share;
      effect.paint(pen, share);
    }
    pen.restore();
  }

  private sparks(at: Vec, colour: string, count: number, reach: number): void {
    for (let made = 0; made < count; made++) {
      const [heading, distance] = [Math.random() * 2 * Math.PI, reach * (0.3 + 0.7 * Math.random())];
      this.add(250 + 100 * distance, (pen, share) =>
        disc(pen, ahead(at, heading, distance * (1 - (1 - share) ** 2)), 0.09, colour),
      );
    }
  }

  private add(lifeMs: number, paint: Effect["paint"]): void {
    if (this.all.length === maxEffects) this.all.shift();
    this.all.push({ born: performance.now(), lifeMs, paint });
  }
}

export function disc(pen: CanvasRenderingContext2D, at: Vec, size: number, fill: string | CanvasGradient): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(at.x, at.y, size, 0, 2 * Math.PI);
  pen.fill();
}

function distanceAlong(from: Vec, heading: number, fighter: Vec): number {
  const along = (fighter.x - from.x) * Math.cos(heading) + (fighter.y - from.y) * Math.sin(heading);
  const nearest = ahead(from, heading, along);
  return along > 0 && Math.hypot(nearest.x - fighter.x, nearest.y - fighter.y) <= radius ? along : Infinity;
}
