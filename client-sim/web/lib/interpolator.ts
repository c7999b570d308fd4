import type { Client } from "./client";
import { driver } from "./driver";
import type { Entity } from "./entity";
import type { AnyGame, FieldName, GameTypes } from "./game-types";
import { type Schema, isCompound } from "./schema";
import { Arena, Reader } from "./structs";
import { type Pointer, check, memory, wasm } from "./wasm";

export interface Track<Game extends GameTypes = AnyGame> {
  readonly entity: Entity<Game>;
  /** The fields' values at the time last sampled, in the order that they were named. NaN for those it lacks. */
  readonly values: readonly number[];
}

/** Gives some numeric fields of each entity smoothly, a little behind the server. */
export class Interpolator<Game extends GameTypes = AnyGame> {
  private readonly client: Client<Game>;
  private readonly names: readonly string[];
  /** By the entities' rows. */
  private readonly tracks: ({ entity: Entity<Game>; values: number[] } | undefined)[] = [];
  private readonly unsubscribe: () => void;
  /** A tickflock_interpolator; 0 once it is disposed of. */
  private handle: Pointer;

  /** With names such as "Position.x". It follows each entity that has the first. */
  constructor(client: Client<Game>, names: readonly FieldName<Game>[]) {
    this.client = client;
    this.names = [...names];
    if (client.schema) this.checkNames(client.schema);
    this.handle = Arena.with((arena) => {
      const result = arena.block(4);
      const fields = arena.uint32s(names.map((name) => arena.text(name)));
      check(wasm().tickflock_create_interpolator(client[driver].core.handle, fields, names.length, result));
      return new Reader(result).uint32();
    });
    this.unsubscribe = client.on("welcome", (_, schema) => this.checkNames(schema));
  }

  /** Brings every track to the moment that should be drawn at `now`. Call it once a frame. */
  sample(now = performance.now()): Iterable<Track<Game>> {
    return this.sampleAt(this.client.tickToDraw(now));
  }

  /** Likewise for one of the server's recent ticks, or a moment between two. */
  sampleAt(tick: number): Iterable<Track<Game>> {
    const count = this.client.replica.rows * this.names.length;
    const sampled = Arena.with((arena) => {
      const numbers = arena.block(count * 8);
      // It follows nothing while a name is wrong, which the welcome has reported.
      if (count === 0 || wasm().tickflock_interpolate(this.handle, tick, numbers, count) !== 0) return [];
      return this.fillTracks(new Float64Array(memory().buffer, numbers, count));
    });
    return sampled.values();
  }

  /** Stops following the client. */
  dispose(): void {
    this.unsubscribe();
    wasm().tickflock_destroy_interpolator(this.handle);
    this.handle = this.tracks.length = 0;
  }

  private fillTracks(numbers: Float64Array): Track<Game>[] {
    const width = this.names.length;
    const followed = [];
    for (const entity of this.client.replica) {
      const first = entity.row * width;
      if (Number.isNaN(numbers[first])) continue;
      let track = this.tracks[entity.row];
      if (track?.entity !== entity) track = this.tracks[entity.row] = { entity, values: this.names.map(() => NaN) };
      for (let at = 0; at < width; at++) track.values[at] = numbers[first + at];
      followed.push(track);
    }
    return followed;
  }

  private checkNames(schema: Schema): void {
    for (const name of this.names) {
      const field = schema.field(name);
      if (field.scalar === "Text" || isCompound(field) || field.values.size !== 0)
        throw new TypeError(`cannot interpolate ${name}: it is no number`);
    }
  }
}
