// How a game sees fields: plain objects, nested as the structs are.
import { type Field, type Type, isFloat } from "./schema";
import { type Pointer, memory, textAt, view } from "./wasm";

/** An enum is its name, a 64-bit integer is a bigint, and a reference to an entity is its id, or 0. */
export type Value = boolean | number | bigint | string;

export interface Fields {
  [name: string]: Value | Fields;
}

/** sizeof(tickflock_value), and where its members are. Drawing reads thousands in a frame, so not through a Reader. */
export const valueBytes = 32;
const offsets = { present: 4, number: 8, integer: 16, text: 24, textSize: 28 };

const maxKnownTexts = 4096;
const maxKnownTextBytes = 64;
/** By where each was in the core's memory. Comparing a few bytes is far quicker than decoding them again. */
const knownTexts = new Map<Pointer, { bytes: Uint8Array; text: string }>();

/** From a tickflock_value; undefined if the entity lacks the field. */
export function readValue(field: Field, value: Pointer): Value | undefined {
  const from = view();
  if (from.getInt32(value + offsets.present, true) === 0) return undefined;
  if (field.scalar === "Text") return readText(value);
  const number = from.getFloat64(value + offsets.number, true);
  if (field.scalar === "Bool") return number !== 0;
  const isWide = field.scalar === "Int64" || field.scalar === "UInt64";
  if (isFloat(field) || field.entity || (!isWide && field.values.size === 0)) return number;

  const integer = from.getBigInt64(value + offsets.integer, true);
  for (const [name, known] of field.values) if (integer === known) return name;
  if (!isWide) return number;
  return field.scalar === "UInt64" ? BigInt.asUintN(64, integer) : integer;
}

export function readText(value: Pointer): string {
  const start = view().getUint32(value + offsets.text, true);
  const size = view().getUint32(value + offsets.textSize, true);
  const heap = memory();
  const known = knownTexts.get(start);
  if (known?.bytes.length === size && known.bytes.every((byte, at) => byte === heap[start + at])) return known.text;
  const text = textAt(start, size);
  if (knownTexts.size === maxKnownTexts) knownTexts.clear();
  if (size <= maxKnownTextBytes) knownTexts.set(start, { bytes: heap.slice(start, start + size), text });
  return text;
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
