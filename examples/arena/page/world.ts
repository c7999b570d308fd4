// The tables of arena.fbs as the page uses them, and one frame's worth of them.
import type { Entity, Replica } from "./tickflock.mjs";

export interface Vec {
  x: number;
  y: number;
}

interface Components {
  Owner: { player: number };
  Position: Vec;
  Heading: { degrees: number };
  Weapons: { rifle: number; rocket: number };
  Fighter: { name: string };
  Health: { points: number };
  Score: { kills: number; deaths: number };
  Wall: { left: number; top: number; right: number; bottom: number };
}

export interface Events {
  Shot: { player: number; from_x: number; from_y: number; to_x: number; to_y: number };
  Blast: Vec;
  Hit: { player: number; victim: number; fatal: boolean };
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
  health: number;
  kills: number;
  deaths: number;
  /** The ticks until the next rocket is loaded. Only its own player knows. */
  rocketTicks: number;
}

export interface World {
  self: Fighter | undefined;
  fighters: Fighter[];
  rockets: Body[];
  medkits: Vec[];
  walls: Components["Wall"][];
}

/** As in geometry.hpp. */
export const radius = 0.625;

const ownColour = "#5eead4";
const colours = ["#fb7185", "#a78bfa", "#fb923c", "#60a5fa", "#f472b6", "#facc15", "#a3e635"];

function get<Name extends keyof Components>(entity: Entity, name: Name): Components[Name] | undefined {
  return entity.get(name) as Components[Name] | undefined;
}

export function readWorld(replica: Replica, ownPlayer: number | undefined): World {
  const world: World = { self: undefined, fighters: [], rockets: [], medkits: [], walls: [] };
  for (const entity of replica) {
    const [wall, at] = [get(entity, "Wall"), get(entity, "Position")];
    if (wall) world.walls.push(wall);
    if (!at) continue;
    const player = get(entity, "Owner")?.player ?? 0;
    const heading = ((get(entity, "Heading")?.degrees ?? 0) * Math.PI) / 180;
    const colour = player === ownPlayer ? ownColour : colours[player % colours.length];
    const body = { id: entity.id, player, at, heading, colour };
    if (entity.has("Medkit")) world.medkits.push(at);
    if (entity.has("Rocket")) world.rockets.push(body);
    if (entity.has("Fighter")) world.fighters.push(readFighter(entity, body));
  }
  world.self = world.fighters.find(({ player }) => player === ownPlayer);
  return world;
}

function readFighter(entity: Entity, body: Body): Fighter {
  return {
    ...body,
    ...(get(entity, "Score") ?? { kills: 0, deaths: 0 }),
    name: get(entity, "Fighter")?.name ?? "",
    health: get(entity, "Health")?.points ?? 0,
    rocketTicks: get(entity, "Weapons")?.rocket ?? 0,
  };
}

export function ahead({ x, y }: Vec, heading: number, distance: number): Vec {
  return { x: x + Math.cos(heading) * distance, y: y + Math.sin(heading) * distance };
}
