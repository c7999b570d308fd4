import { Reader } from "./structs";
import { type Pointer, wasm } from "./wasm";

// By their numbers in tickflock.h.
const scalars = [
  "Bool",
  "Int8",
  "UInt8",
  "Int16",
  "UInt16",
  "Int32",
  "UInt32",
  "Int64",
  "UInt64",
  "Float32",
  "Float64",
  "Text",
  "List",
  "Array",
  "Struct",
  "Table",
  "Union",
  "Optional",
] as const;
const compounds = new Set(scalars.slice(scalars.indexOf("List")));
const roles = ["Component", "Command", "Event", "Input", "RoomOptions", "JoinOptions", "Job", "JobResult"] as const;

export type Scalar = (typeof scalars)[number];

/** A scalar, a string or a compound. A type lists the members of a struct one by one, as "outer.inner". */
export interface Field {
  readonly name: string;
  /** Inside a compound, the first type that holds it. */
  readonly type: Type;
  readonly scalar: Scalar;
  readonly steps: number;
  readonly angleBits: number;
  readonly entity: boolean;
  readonly maxBytes: number;
  /** An enum's names and numbers; empty for other fields. */
  readonly values: ReadonlyMap<string, bigint>;
  /** In place of `values`, for an enum with bit_flags. */
  readonly flags: ReadonlyMap<string, bigint>;
  /** Of a struct, a table or a union. A list, an array and an optional have one, which describes their items. */
  readonly members: readonly Field[];
  /** A list's limit, or an array's length. */
  readonly maxItems: number;
  /** @internal Its number in the core. */
  readonly index: number;
}

export interface Type {
  readonly name: string;
  /** @internal */
  readonly index: number;
  readonly role: (typeof roles)[number];
  readonly fields: readonly Field[];
  /** @internal Its place among the replicated components, or -1. */
  readonly component: number;
}

/** A game, as its server describes it. */
export class Schema {
  readonly name: string;
  readonly types: Type[] = [];
  /** The types that are replicated. */
  readonly components: Type[] = [];

  private readonly byName = new Map<string, Type>();

  /** @internal */
  constructor(name: string, client: Pointer) {
    this.name = name;
    const fields = new FieldReader(client);
    for (let next; (next = wasm().tickflock_get_type(client, this.types.length)); ) {
      const type = readType(fields, this.types.length, new Reader(next));
      this.types.push(type);
      this.byName.set(type.name, type);
      if (type.component >= 0) this.components.push(type);
    }
  }

  find(name: string): Type | undefined {
    return this.byName.get(name);
  }

  /** Throws, listing what there is, unless the game has such a type. */
  type(name: string, role: Type["role"]): Type {
    const type = this.find(name);
    if (type?.role === role) return type;
    const known = this.types.filter((other) => other.role === role).map((other) => other.name);
    throw new TypeError(`${this.name} has no ${role.toLowerCase()} ${name}; it has ${known.join(", ") || "none"}`);
  }

  /** A replicated field by its full name, such as "Position.x". */
  field(name: string): Field {
    const type = this.type(name.split(".")[0], "Component");
    const field = type.fields.find((other) => `${type.name}.${other.name}` === name);
    if (!field || type.component < 0) throw new TypeError(`${this.name} does not replicate a field ${name}`);
    return field;
  }
}

export function isCompound(field: Field): boolean {
  return compounds.has(field.scalar);
}

export function isFloat(field: Field): boolean {
  return field.scalar === "Float32" || field.scalar === "Float64";
}

function readType(reader: FieldReader, index: number, from: Reader): Type {
  const fields: Field[] = [];
  const type = { name: from.text(), index, role: roles[from.int32()], component: from.int32(), fields };
  const [first, count] = [from.uint32(), from.uint32()];
  for (let at = first; at < first + count; at++) fields.push(reader.read(type, at));
  return type;
}

/** Reads each field once, since a table may hold its own kind. */
class FieldReader {
  private readonly known = new Map<number, Field>();
  /** The lists that still lack their members, with those members' numbers. */
  private readonly unfilled: { members: Field[]; first: number; count: number }[] = [];

  constructor(private readonly client: Pointer) {}

  read(type: Type, index: number): Field {
    const field = this.readAlone(type, index);
    for (let next; (next = this.unfilled.pop()); ) {
      for (let at = 0; at < next.count; at++) next.members.push(this.readAlone(type, next.first + at));
    }
    return field;
  }

  private readAlone(type: Type, index: number): Field {
    const known = this.known.get(index);
    if (known) return known;
    const from = new Reader(wasm().tickflock_get_field(this.client, index));
    const name = from.text();
    from.uint32(); // its type's number
    const plain = {
      scalar: scalars[from.int32()],
      angleBits: from.uint32(),
      steps: from.double(),
      entity: from.int32() !== 0,
      maxBytes: from.uint32(),
    };
    const named = new Map<string, bigint>();
    const [count, names, numbers] = [from.uint32(), new Reader(from.uint32()), new Reader(from.uint32())];
    for (let at = 0; at < count; at++) named.set(names.text(), numbers.int64());
    const [values, flags] = from.int32() === 0 ? [named, new Map()] : [new Map(), named];
    const members: Field[] = [];
    this.unfilled.push({ members, first: from.uint32(), count: from.uint32() });
    const field = { name, type, index, ...plain, values, flags, members, maxItems: from.uint32() };
    this.known.set(index, field);
    return field;
  }
}
