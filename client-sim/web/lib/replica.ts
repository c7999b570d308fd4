import { Emitter } from "./emitter";
import type { Entity } from "./entity";

export interface ReplicaEvents {
  add: [entity: Entity];
  /** With the names of the components that changed, came or went. */
  change: [entity: Entity, components: readonly string[]];
  /** It was destroyed, or left the view. It can still be read. */
  remove: [entity: Entity];
}

/** The part of the server's world that this client sees. */
export class Replica extends Emitter<ReplicaEvents> {
  /** The newest of the server's ticks that it has state from. */
  tick = 0;
  /** It holds exactly what the server had at `tick`. */
  whole = false;
  /** @internal The newest tick before `tick` at which it is known to have been exact. */
  exactAt = 0;
  /** @internal */
  readonly byId = new Map<number, Entity>();

  get size(): number {
    return this.byId.size;
  }

  find(id: number): Entity | undefined {
    return this.byId.get(id);
  }

  [Symbol.iterator](): IterableIterator<Entity> {
    return this.byId.values();
  }
}
