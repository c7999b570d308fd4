import type { Field, Schema, Type } from "./schema";
import { type Fields, type Value, nest } from "./values";
import { type Word, valueOfWord } from "./words";

export const noSeat = -1;

/** One of the server's entities. It stays the same object for as long as the replica holds it. */
export class Entity {
  /** The server's tick at which it last changed. */
  tick = 0;
  /** @internal By the component's number. */
  present: boolean[] = [];
  /** @internal */
  words: Word[] = [];
  /** @internal Where it was last placed, counted over all chunks. */
  seat = noSeat;

  constructor(
    readonly id: number,
    private readonly schema: Schema,
  ) {}

  /** The names of the components that it has. */
  get components(): string[] {
    return this.schema.components.filter((type) => this.holds(type)).map((type) => type.name);
  }

  has(component: string): boolean {
    return this.holds(this.schema.type(component, "Component"));
  }

  /** A copy of the component's fields, if it has the component. */
  get(component: string): Fields | undefined {
    const type = this.schema.type(component, "Component");
    return this.holds(type) ? nest(type, (field) => valueOfWord(field, this.words[field.word])) : undefined;
  }

  /** For inner loops: one field, from `schema.field()`, with no look-up by name and no copy. */
  value(field: Field): Value | undefined {
    return this.holds(field.type) ? valueOfWord(field, this.words[field.word]) : undefined;
  }

  private holds(type: Type): boolean {
    return type.component >= 0 && this.present[type.component];
  }
}
