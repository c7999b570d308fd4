// Turns a game's plain objects into the arguments of tickflock_send() and tickflock_set_input().
import type { Core } from "./core";
import { type Field, type Schema, type Type, isFloat } from "./schema";
import { Arena, Reader, Writer } from "./structs";
import { type Fields, flatten, valueBytes } from "./values";
import { type Pointer, check, wasm } from "./wasm";

export const maxPendingCommands = 65_536;

/** A command's components by name, such as `{ RightMouse: {}, MouseDown: { x: 1, y: 2 } }`. */
export type Components = Record<string, Fields>;

interface Given {
  field: Field;
  number?: number;
  integer?: bigint;
  text?: Uint8Array;
}

/** A field that is left out has its default. Throws for a name that the game lacks, or a value of the wrong kind. */
export function sendCommand(core: Core, schema: Schema, components: Components): number {
  const types = Object.keys(components).map((name) => schema.type(name, "Command"));
  if (types.length === 0) throw new TypeError("a command needs at least one component");
  const given = types.flatMap((type) => valuesOf(type, components[type.name]));
  return Arena.with((arena) => {
    const values = writeValues(given, arena);
    const numbers = arena.uint32s(types.map((type) => type.index));
    const result = arena.block(8);
    check(wasm().tickflock_send(core.handle, numbers, types.length, values, given.length, result));
    return new Reader(result).count();
  });
}

/** Likewise for input tables. */
export function setInputs(core: Core, schema: Schema, tables: Components): void {
  for (const [name, fields] of Object.entries(tables)) {
    const type = schema.type(name, "Input");
    const given = valuesOf(type, fields);
    Arena.with((arena) =>
      check(wasm().tickflock_set_input(core.handle, type.index, writeValues(given, arena), given.length)),
    );
  }
}

function writeValues(given: Given[], arena: Arena): Pointer {
  const values = arena.block(given.length * valueBytes);
  const to = new Writer(values);
  for (const { field, number = 0, integer = 0n, text } of given) {
    to.uint32(field.index).uint32(1).double(number).int64(integer);
    to.uint32(text ? arena.bytes(text) : 0).uint32(text?.length ?? 0);
  }
  return values;
}

function valuesOf(type: Type, fields: Fields): Given[] {
  return [...flatten(fields)].flatMap(([name, value]) => {
    const field = fieldOf(type, name);
    return value === undefined ? [] : [convert(field, value)];
  });
}

function fieldOf(type: Type, name: string): Field {
  const field = type.fields.find((other) => other.name === name);
  if (field) return field;
  const known = type.fields.map((other) => other.name);
  throw new TypeError(`${type.name} has no field ${name}; it has ${known.join(", ") || "none"}`);
}

function convert(field: Field, value: unknown): Given {
  if (field.scalar === "Text") {
    return typeof value === "string"
      ? { field, text: new TextEncoder().encode(value) }
      : wrong(field, value, "a string");
  }
  if (isFloat(field)) return typeof value === "number" ? { field, number: value } : wrong(field, value, "a number");
  return { field, integer: integerOf(field, value) };
}

function wrong(field: Field, value: unknown, wanted: string): never {
  const given = typeof value === "string" ? JSON.stringify(value) : String(value);
  throw new TypeError(`${field.type.name}.${field.name} must be ${wanted}, not ${given}`);
}

function integerOf(field: Field, value: unknown): bigint {
  if (field.scalar === "Bool") return typeof value === "boolean" ? BigInt(value) : wrong(field, value, "true or false");
  if (field.values.size !== 0 && typeof value === "string") {
    return field.values.get(value) ?? wrong(field, value, `one of ${[...field.values.keys()].join(", ")}`);
  }
  const count = 1n << BigInt(field.scalar.replace(/U?Int/, ""));
  const least = field.scalar.startsWith("Int") ? -count / 2n : 0n;
  const integer = typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof integer === "bigint" && integer >= least && integer < least + count) return integer;
  return wrong(field, value, `a whole number from ${least} to ${least + count - 1n}`);
}
