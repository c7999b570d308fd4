// What a client asks of a server's lobby, as the core takes it. docs/matches.md is the guide.
import type { AnyGame, GameTypes, Sent } from "./game-types";
import { type Arena, Reader } from "./structs";
import { type Pointer, textAt, wasm } from "./wasm";

/** By their numbers in tickflock.h, from 1. */
const kinds = ["joinOrCreate", "join", "createPrivate", "list"] as const;

export type RoomOptions<Game extends GameTypes> = Sent<NonNullable<Game["roomOptions"]>>;

export interface Matchmaking<Game extends GameTypes = AnyGame> {
  /**
   * "joinOrCreate", the default, takes the fullest public room that has these options and a free seat, or a new one.
   * "join" opens no room. "createPrivate" opens one that is never listed or matched, whose name is a short code.
   */
  kind?: Exclude<(typeof kinds)[number], "list">;
  /** Those left out have their defaults. */
  options?: RoomOptions<Game>;
  /** Its members give the same name, which others must not be able to guess. The first to ask reserves seats for all. */
  party?: { name: string; size: number };
}

export interface ListedRoom {
  readonly name: string;
  /** Reserved seats count as players. */
  readonly players: number;
  readonly capacity: number;
  readonly locked: boolean;
  readonly options: Record<string, string>;
  readonly listing: Record<string, string>;
}

export function matchNumber(match: { kind?: string } | undefined): number {
  if (!match) return 0;
  const number = (kinds as readonly string[]).indexOf(match.kind ?? kinds[0]) + 1;
  if (number === 0) throw new TypeError(`match.kind must be joinOrCreate, join or createPrivate, not ${match.kind}`);
  return number;
}

/** A name, its value as text, the next name and so on, up to a null. */
export function writePairs(fields: object | undefined, arena: Arena): Pointer {
  const given = Object.entries(fields ?? {}).filter(([, value]) => value !== undefined);
  const texts = given.flatMap(([name, value]) => [name, textOf(value)]);
  return arena.uint32s([...texts.map((text) => arena.text(text)), 0]);
}

function textOf(value: unknown): string {
  if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") return String(value);
  return JSON.stringify(value, (_, inner: unknown) => (typeof inner === "bigint" ? String(inner) : inner));
}

export function readRooms(client: Pointer): ListedRoom[] {
  const rooms: ListedRoom[] = [];
  for (let next; (next = wasm().tickflock_get_room(client, rooms.length)); ) {
    const from = new Reader(next);
    rooms.push({
      name: from.text(),
      players: from.uint32(),
      capacity: from.uint32(),
      locked: from.int32() !== 0,
      options: readPairs(from.uint32()),
      listing: readPairs(from.uint32()),
    });
  }
  return rooms;
}

function readPairs(texts: Pointer): Record<string, string> {
  const from = new Reader(texts);
  const pairs: [string, string][] = [];
  for (let name; (name = from.uint32()); ) pairs.push([textAt(name), from.text()]);
  return Object.fromEntries(pairs);
}
