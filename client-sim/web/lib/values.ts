// How a game sees fields: plain objects, nested as the structs are.
import type { Field, Type } from "./schema";

/** An enum is its name, a 64-bit integer is a bigint, and a reference to an entity is its id, or 0. */
export type Value = boolean | number | bigint | string;

export interface Fields {
  [name: string]: Value | Fields;
}

export function integerValue(field: Field, integer: number | bigint): Value {
  if (field.scalar === "Bool") return integer !== 0;
  if (field.entity) return Number(integer);
  for (const [name, known] of field.values) {
    if (BigInt.asIntN(64, BigInt(integer)) === known) return name;
  }
  return integer;
}

export function nest(type: Type, valueOf: (field: Field) => Value): Fields {
  const root: Fields = {};
  for (const field of type.fields) {
    const path = field.name.split(".");
    const last = path.pop() ?? "";
    define(path.reduce(structIn, root), last, valueOf(field));
  }
  return root;
}

/** By the fields' dotted names. */
export function flatten(fields: Fields, prefix = "", flat = new Map<string, unknown>()): Map<string, unknown> {
  for (const [name, value] of Object.entries<unknown>(fields)) {
    if (typeof value === "object" && value !== null) flatten(value as Fields, `${prefix}${name}.`, flat);
    else flat.set(prefix + name, value);
  }
  return flat;
}

function structIn(parent: Fields, name: string): Fields {
  const known: unknown = Object.getOwnPropertyDescriptor(parent, name)?.value;
  return typeof known === "object" ? (known as Fields) : define(parent, name, {});
}

// The names are the server's, and assigning to one such as __proto__ would reach outside the object.
function define<T extends Value | Fields>(parent: Fields, name: string, value: T): T {
  Object.defineProperty(parent, name, { value, enumerable: true, writable: true, configurable: true });
  return value;
}
