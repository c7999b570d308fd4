// How a game sees fields: plain objects, nested as the structs are.
import { type Field, type Type, isCompound, isFloat } from "./schema";
import { type Pointer, memory, textAt, view } from "./wasm";

/**
 * An enum is its name, a 64-bit integer is a bigint, and a reference to an entity is its id, or 0. A list is an array,
 * a union is `{ type, value }`, and an empty union or optional is null.
 */
export type Value = boolean | number | bigint | string | null | Value[] | Fields;

export interface Fields {
  [name: string]: Value;
}

/** sizeof(tickflock_value), and where its members are. Drawing reads thousands in a frame, so not through a Reader. */
export const valueBytes = 40;
const offsets = { present: 4, number: 8, integer: 16, text: 24, textSize: 28, items: 32, itemCount: 36 };

const maxKnownTexts = 4096;
const maxKnownTextBytes = 64;
/** By where each was in the core's memory. Comparing a few bytes is far quicker than decoding them again. */
const knownTexts = new Map<Pointer, { bytes: Uint8Array; text: string }>();

/** From a tickflock_value; undefined if the entity lacks the field. */
export function readValue(field: Field, value: Pointer): Value | undefined {
  const from = view();
  if (from.getInt32(value + offsets.present, true) === 0) return undefined;
  if (field.scalar === "Text") return readText(value);
  if (isCompound(field)) return readCompound(field, value);
  const number = from.getFloat64(value + offsets.number, true);
  if (field.scalar === "Bool") return number !== 0;
  const isWide = field.scalar === "Int64" || field.scalar === "UInt64";
  if (isFloat(field) || field.entity || (!isWide && field.values.size === 0)) return number;

  const integer = from.getBigInt64(value + offsets.integer, true);
  for (const [name, known] of field.values) if (integer === known) return name;
  if (!isWide) return number;
  return field.scalar === "UInt64" ? BigInt.asUintN(64, integer) : integer;
}

function readCompound(field: Field, value: Pointer): Value {
  const first = view().getUint32(value + offsets.items, true);
  const items = Array.from({ length: view().getUint32(value + offsets.itemCount, true) }, (_, at) => {
    const item = first + at * valueBytes;
    const member = field.members[view().getUint32(item, true) - field.members[0].index];
    return { type: member.name, value: readValue(member, item) ?? null };
  });
  if (field.scalar === "List" || field.scalar === "Array") return items.map((item) => item.value);
  if (field.scalar === "Optional") return items.at(0)?.value ?? null;
  if (field.scalar === "Union") return items.at(0) ?? null;
  return Object.fromEntries(items.map((item) => [item.type, item.value]));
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

export function nest(type: Type, valueOf: (field: Field) => Value | undefined): Fields {
  const root: Fields = {};
  for (const field of type.fields) {
    const path = field.name.split(".");
    const last = path.pop() ?? "";
    define(path.reduce(structIn, root), last, valueOf(field) ?? null);
  }
  return root;
}

function structIn(parent: Fields, name: string): Fields {
  const known: unknown = Object.getOwnPropertyDescriptor(parent, name)?.value;
  return typeof known === "object" ? (known as Fields) : define(parent, name, {});
}

// The names are the server's, and assigning to one such as __proto__ would reach outside the object.
function define<T extends Value>(parent: Fields, name: string, value: T): T {
  Object.defineProperty(parent, name, { value, enumerable: true, writable: true, configurable: true });
  return value;
}
