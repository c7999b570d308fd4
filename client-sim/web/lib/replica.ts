import type { Core } from "./core";
import { Emitter, type Handler } from "./emitter";
import { Entity, namesIn } from "./entity";
import type { AnyGame, ComponentName, GameTypes } from "./game-types";
import type { Schema } from "./schema";
import { Reader } from "./structs";
import { wasm } from "./wasm";

const maxKnownChanges = 1024;

export interface ReplicaEvents<Game extends GameTypes = AnyGame> {
  add: [entity: Entity<Game>];
  /** With the names of the components that changed, came or went. */
  change: [entity: Entity<Game>, components: readonly ComponentName<Game>[]];
  /** It was destroyed, or left the view. It can still be read. */
  remove: [entity: Entity<Game>];
}

/** The part of the server's world that this client sees. The values stay in the core; this holds an object for each. */
export class Replica<Game extends GameTypes = AnyGame> extends Emitter<ReplicaEvents<Game>> {
  private readonly core: Core;
  private readonly byId = new Map<number, Entity<Game>>();
  private readonly byRow: (Entity<Game> | undefined)[] = [];
  /** The names for each set of components that has changed. */
  private readonly changes = new Map<number | bigint, string[]>();

  /** @internal */
  constructor(core: Core) {
    super();
    this.core = core;
  }

  /** The newest of the server's ticks that it has state from. */
  get tick(): number {
    return this.facts().tick;
  }

  /** It holds exactly what the server had at `tick`. */
  get whole(): boolean {
    return this.facts().whole;
  }

  /** @internal One more than the highest row that may be in use. */
  get rows(): number {
    return this.facts().rows;
  }

  get size(): number {
    return this.byId.size;
  }

  /** In a scene, an entity that was predicted before the server made it keeps an id of its own. This takes either. */
  find(id: number): Entity<Game> | undefined {
    const known = this.byId.get(id);
    return known || !Number.isSafeInteger(id)
      ? known
      : this.byRow[wasm().tickflock_find_row(this.core.handle, BigInt(id))];
  }

  [Symbol.iterator](): IterableIterator<Entity<Game>> {
    return this.byId.values();
  }

  override on<Name extends keyof ReplicaEvents>(name: Name, handler: Handler<ReplicaEvents<Game>[Name]>): () => void {
    if (name === "change") this.core.reportChanges();
    return super.on(name, handler);
  }

  /** @internal */
  added(id: number, row: number, schema: Schema): void {
    const entity = new Entity<Game>(id, row, this.core, schema);
    this.byId.set(id, entity);
    this.byRow[row] = entity;
    this.emit("add", entity);
  }

  /** @internal */
  changed(row: number, components: number | bigint, schema: Schema): void {
    const entity = this.byRow[row];
    if (!entity) return;
    let names = this.changes.get(components);
    if (!names) {
      if (this.changes.size === maxKnownChanges) this.changes.clear();
      this.changes.set(components, (names = namesIn(schema, BigInt(components))));
    }
    this.emit("change", entity, names.slice() as ComponentName<Game>[]);
  }

  /** @internal */
  removed(id: number): void {
    const entity = this.byId.get(id);
    if (!entity) return;
    entity.detach();
    this.byId.delete(id);
    this.byRow[entity.row] = undefined;
    if (this.size === 0) this.changes.clear(); // another schema comes only to an empty replica
    this.emit("remove", entity);
  }

  private facts(): { tick: number; whole: boolean; entities: number; rows: number } {
    const from = new Reader(wasm().tickflock_get_replica(this.core.handle));
    return { tick: from.count(), whole: from.int32() !== 0, entities: from.uint32(), rows: from.uint32() };
  }
}
