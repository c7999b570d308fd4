// One frame's worth of the world, as the page draws it. The build generates ./arena from arena.fbs.
import type { Item, Match, ScoreLine, Side, Types, Wall } from "./arena";
import type { Entity, Replica } from "./tickflock.mjs";

export interface Vec {
  x: number;
  y: number;
}

export interface Body {
  id: number;
  player: number;
  at: Vec;
  /** In radians. */
  heading: number;
  colour: string;
}

export interface Fighter extends Body {
  name: string;
  side: Side | undefined;
  health: number;
  /** Only its own team knows. */
  items: Item[];
  /** The ticks until the next rocket is loaded. Only its own player knows. */
  rocketTicks: number;
}

/** Of the fighters, rockets and pickups it has only those that the player's team can see. */
export interface World {
  self: Fighter | undefined;
  fighters: Fighter[];
  rockets: Body[];
  pickups: { item: Item; at: Vec }[];
  walls: Wall[];
  scores: ScoreLine[];
  /** None in a room for practice. */
  match: Match | undefined;
}

/** As in geometry.hpp. */
export const radius = 0.625;

export const sideColours: Record<Side, string> = { Red: "#fb7185", Blue: "#60a5fa" };
export const itemColours: Record<Item, string> = { Medkit: "#4ade80", Flare: "#fbbf24" };

export function readWorld(replica: Replica<Types>, ownPlayer: number | undefined): World {
  const entities = [...replica];
  const scores = entities.flatMap((entity) => entity.get("Scoreboard")?.lines ?? []);
  const match = entities.find((entity) => entity.has("Match"))?.get("Match");
  const world: World = { self: undefined, fighters: [], rockets: [], pickups: [], walls: [], scores, match };
  for (const entity of entities) {
    const [wall, at, pickup] = [entity.get("Wall"), entity.get("Position"), entity.get("Pickup")];
    if (wall) world.walls.push(wall);
    if (!at) continue;
    const player = entity.get("Owner")?.player ?? 0;
    const heading = ((entity.get("Heading")?.degrees ?? 0) * Math.PI) / 180;
    const side = entity.get("Team")?.side ?? scores.find((line) => line.player === player)?.side;
    const body = { id: entity.id, player, at, heading, colour: side ? sideColours[side] : "#ffffff" };
    if (pickup) world.pickups.push({ item: pickup.item, at });
    if (entity.has("Rocket")) world.rockets.push(body);
    if (entity.has("Fighter")) world.fighters.push({ ...body, side, ...readFighter(entity) });
  }
  world.self = world.fighters.find(({ player }) => player === ownPlayer);
  return world;
}

function readFighter(entity: Entity<Types>): Omit<Fighter, keyof Body | "side"> {
  return {
    name: entity.get("Fighter")?.name ?? "",
    health: entity.get("Health")?.points ?? 0,
    items: entity.get("Inventory")?.items ?? [],
    rocketTicks: entity.get("Weapons")?.rocket ?? 0,
  };
}

export function ahead({ x, y }: Vec, heading: number, distance: number): Vec {
  return { x: x + Math.cos(heading) * distance, y: y + Math.sin(heading) * distance };
}
