import type { Core } from "./core";
import type { AnyGame, ComponentName, GameTypes } from "./game-types";
import type { Field, Schema, Type } from "./schema";
import { Reader } from "./structs";
import { type Value, nest, readValue, valueBytes } from "./values";
import { type Pointer, wasm } from "./wasm";

/** What is kept of an entity once the core has let go of it. */
interface Remains {
  tick: number;
  components: bigint;
  serverId: number;
  /** By the fields' numbers. */
  values: (Value | undefined)[];
}

let scratchValue: Pointer | undefined;

/** One of the server's entities. It stays the same object for as long as the replica holds it. */
export class Entity<Game extends GameTypes = AnyGame> {
  /** Each entity has it as its own, so that `{ ...entity }` copies it. */
  private static readonly tickProperty = {
    enumerable: true,
    get(this: Entity) {
      return this.facts().tick;
    },
  };

  readonly id: number;
  /** The server's tick at which it last changed. */
  declare readonly tick: number;
  /** @internal Its place in the core's replica. */
  readonly row: number;

  private readonly core: Core;
  private readonly schema: Schema;
  private remains: Remains | undefined;

  /** @internal */
  constructor(id: number, row: number, core: Core, schema: Schema) {
    this.id = id;
    this.row = row;
    this.core = core;
    this.schema = schema;
    Object.defineProperty(this, "tick", Entity.tickProperty);
  }

  /** The names of the components that it has. */
  get components(): ComponentName<Game>[] {
    return namesIn(this.schema, this.facts().components) as ComponentName<Game>[];
  }

  /** What to name it by in a command or an input. For a predicted spawn it is 0 until the server has made it too. */
  get serverId(): number {
    return this.facts().serverId;
  }

  has(component: ComponentName<Game>): boolean {
    return isAmong(this.schema.type(component, "Component"), this.facts().components);
  }

  /** A copy of the component's fields, if it has the component. */
  get<Name extends ComponentName<Game>>(component: Name): Game["components"][Name] | undefined {
    const type = this.schema.type(component, "Component");
    if (!isAmong(type, this.facts().components)) return undefined;
    return nest(type, (field) => this.value(field)) as Game["components"][Name];
  }

  /** For inner loops: one field, from `schema.field()`, with no look-up by name and no copy. */
  value(field: Field): Value | undefined {
    if (this.remains) return this.remains.values[field.index];
    scratchValue ??= wasm().malloc(valueBytes);
    const status = wasm().tickflock_get_value(this.core.handle, this.row, field.index, scratchValue);
    return status === 0 ? readValue(field, scratchValue) : undefined;
  }

  /** @internal Copies it out of the core, which is about to use its row again. */
  detach(): void {
    const values = [];
    for (const { fields } of this.schema.components) {
      for (const field of fields) values[field.index] = this.value(field);
    }
    this.remains = { ...this.facts(), values };
  }

  private facts(): Omit<Remains, "values"> {
    if (this.remains) return this.remains;
    const from = new Reader(wasm().tickflock_get_entity(this.core.handle, this.row));
    from.count(); // its id
    return { tick: from.count(), components: from.int64(), serverId: from.count() };
  }
}

export function namesIn(schema: Schema, components: bigint): string[] {
  return schema.components.filter((type) => isAmong(type, components)).map((type) => type.name);
}

function isAmong(type: Type, components: bigint): boolean {
  return type.component >= 0 && ((components >> BigInt(type.component)) & 1n) === 1n;
}
