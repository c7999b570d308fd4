import { CheckedBuffer } from "./checked-buffer";
import { ProtocolError, malformed } from "./goodbye";
import * as wire from "./wire";

const maxReplicatedComponents = 64;
const maxReplicatedFields = 256;
const maxSlotBytes = 4096;
// A buffer may point at one string or table many times, so its size does not bound what reading it takes.
const maxNames = 20_000;
const maxNameLength = 1024;

export type Scalar = keyof typeof wire.ScalarType;

export const scalarBytes: Record<Scalar, number> = {
  Bool: 1,
  Int8: 1,
  UInt8: 1,
  Int16: 2,
  UInt16: 2,
  Int32: 4,
  UInt32: 4,
  Int64: 8,
  UInt64: 8,
  Float32: 4,
  Float64: 8,
  Text: 4,
};

/** One scalar or string. The members of a nested struct are named "outer.inner". */
export interface Field {
  readonly name: string;
  readonly type: Type;
  readonly scalar: Scalar;
  readonly steps: number;
  readonly angleBits: number;
  readonly entity: boolean;
  readonly maxBytes: number;
  /** An enum's names and numbers; empty for other fields. */
  readonly values: ReadonlyMap<string, bigint>;
  /** @internal Its place in the game's own FlatBuffers table. */
  readonly layout: { slot: number; slotBytes: number; alignment: number; offset: number; defaultBits: bigint };
  /** @internal Its place among an entity's words, or -1 if it is not replicated. */
  readonly word: number;
}

export interface Type {
  readonly name: string;
  /** @internal */
  readonly index: number;
  readonly role: keyof typeof wire.Role;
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
  /** @internal */
  wordCount = 0;

  private readonly byName = new Map<string, Type>();
  private names = 0;

  constructor(bytes: Uint8Array) {
    const root = wire.GameSchema.getRootAsGameSchema(new CheckedBuffer(bytes));
    this.name = this.nameOf(root);
    for (let at = 0; at < root.typesLength(); at++) this.addType(root.types(at) ?? malformed("a damaged schema"));
    if (this.components.length > maxReplicatedComponents || this.wordCount > maxReplicatedFields) {
      malformed("a schema with too many replicated components or fields");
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
    if (!field || field.word < 0) throw new TypeError(`${this.name} does not replicate a field ${name}`);
    return field;
  }

  private nameOf(table: { name(): string | null }): string {
    const name = table.name() ?? malformed("a schema with a name missing");
    if (++this.names > maxNames || name.length > maxNameLength) malformed("a schema that is too large");
    return name;
  }

  private addType(info: wire.TypeInfo): void {
    const name = this.nameOf(info);
    const role = (wire.Role[info.role()] as Type["role"] | undefined) ?? unknownKind(name);
    if (!(info.audience() in wire.Audience)) unknownKind(name);
    const replicated = role === "Component" && info.audience() !== wire.Audience.Server;
    const fields: Field[] = [];
    const type = { name, index: this.types.length, role, fields, component: replicated ? this.components.length : -1 };
    for (let at = 0; at < info.fieldsLength(); at++) {
      fields.push(this.readField(info.fields(at) ?? malformed("a damaged schema"), type));
    }
    this.types.push(type);
    this.byName.set(name, type);
    if (replicated) this.components.push(type);
  }

  private readField(info: wire.FieldInfo, type: Type): Field {
    const name = this.nameOf(info);
    const values = new Map<string, bigint>();
    for (let at = 0; at < info.valuesLength(); at++) {
      const value = info.values(at) ?? malformed("a damaged schema");
      values.set(this.nameOf(value), value.value());
    }
    const field = {
      name,
      type,
      scalar: (wire.ScalarType[info.type()] as Scalar | undefined) ?? unknownKind(`${type.name}.${name}`),
      steps: info.steps(),
      angleBits: info.angleBits(),
      entity: info.entity(),
      maxBytes: info.maxBytes(),
      values,
      layout: {
        slot: info.slot(),
        slotBytes: info.slotBytes(),
        alignment: info.slotAlignment(),
        offset: info.offset(),
        defaultBits: info.defaultBits(),
      },
      word: type.component < 0 ? -1 : this.wordCount++,
    };
    if (!isPossible(field)) malformed(`a schema in which ${type.name}.${name} is impossible`);
    return field;
  }
}

export function isFloat(field: Field): boolean {
  return field.scalar === "Float32" || field.scalar === "Float64";
}

function unknownKind(name: string): never {
  throw new ProtocolError(`${name} is of a kind that this client does not know`, "OtherGame");
}

function isPossible(field: Field): boolean {
  const { slot, slotBytes, alignment, offset } = field.layout;
  const quantised = field.steps !== 0 || field.angleBits !== 0;
  const goodSteps = field.steps === 0 || (field.steps >= 1e-9 && field.steps <= 1e9);
  const goodKind = (!quantised || isFloat(field)) && (field.values.size === 0 || /Int/.test(field.scalar));
  const goodSlot = slot >= 4 && slot % 2 === 0 && slot <= maxSlotBytes && [1, 2, 4, 8].includes(alignment);
  const fits = slotBytes <= maxSlotBytes && offset + scalarBytes[field.scalar] <= slotBytes;
  return goodKind && goodSteps && field.angleBits <= 24 && goodSlot && fits;
}
