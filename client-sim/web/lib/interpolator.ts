import type { Client } from "./client";
import type { Entity } from "./entity";
import type { Field, Schema } from "./schema";
import { History } from "./history";

/** When the server cannot send everything each tick, a change is spread over at most this long. */
const maxBridgedSeconds = 1;

export interface Track {
  readonly entity: Entity;
  /** The fields' values at the time last sampled, in the order that they were named. NaN for those it lacks. */
  readonly values: readonly number[];
}

interface OwnTrack extends Track {
  readonly values: number[];
  readonly history: History;
}

/** Gives some numeric fields of each entity smoothly, a little behind the server. */
export class Interpolator {
  private readonly tracks = new Map<Entity, OwnTrack>();
  private readonly subscriptions: (() => void)[];
  private readonly latest: number[];
  private fields: Field[] = [];
  private isAngle: boolean[] = [];

  /** With names such as "Position.x". It follows each entity that has the first. */
  constructor(
    private readonly client: Client,
    private readonly names: readonly string[],
  ) {
    const { replica, schema } = client;
    this.latest = names.map(() => NaN);
    if (schema) this.restart(schema);
    this.subscriptions = [
      client.on("welcome", (_, next) => this.restart(next)),
      replica.on("add", (entity) => this.record(entity)),
      replica.on("change", (entity) => this.record(entity)),
      replica.on("remove", (entity) => this.tracks.delete(entity)),
    ];
  }

  /** Brings every track to the moment that should be drawn at `now`. Call it once a frame. */
  sample(now = performance.now()): Iterable<Track> {
    return this.sampleAt(this.client.tickToDraw(now));
  }

  /** Likewise for one of the server's recent ticks, or a moment between two. */
  sampleAt(tick: number): Iterable<Track> {
    for (const { history, values } of this.tracks.values()) history.read(tick, this.isAngle, values);
    return this.tracks.values();
  }

  /** Stops following the client. */
  dispose(): void {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    this.tracks.clear();
  }

  private restart(schema: Schema): void {
    this.fields = []; // stays empty, and follows nothing, if a name is wrong
    this.fields = this.names.map((name) => numericField(schema, name));
    this.isAngle = this.fields.map((field) => field.angleBits !== 0);
    for (const entity of this.client.replica) this.record(entity);
    // What happened while the client was away is not played back.
    for (const { history } of this.tracks.values()) history.cut();
  }

  private record(entity: Entity): void {
    const { fields, latest } = this;
    for (let at = 0; at < fields.length; at++) latest[at] = Number(entity.value(fields[at]));
    if (fields.length === 0 || Number.isNaN(latest[0])) {
      this.tracks.delete(entity);
      return;
    }
    const { replica, welcome } = this.client;
    const stillUntil = Math.max(replica.exactAt, replica.tick - maxBridgedSeconds * (welcome?.tickRate ?? 0));
    (this.tracks.get(entity) ?? this.follow(entity)).history.add(replica.tick, latest, stillUntil);
  }

  private follow(entity: Entity): OwnTrack {
    const track = { entity, values: [...this.latest], history: new History(this.latest.length) };
    this.tracks.set(entity, track);
    return track;
  }
}

function numericField(schema: Schema, name: string): Field {
  const field = schema.field(name);
  if (field.scalar === "Text" || field.values.size !== 0)
    throw new TypeError(`cannot interpolate ${name}: it is no number`);
  return field;
}
