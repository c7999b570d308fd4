// Checks a game's plain objects against the schema, and takes them apart as the C API wants them.
import { type Field, type Type, isCompound, isFloat } from "./schema";

/** A tickflock_value to send. */
export interface Given {
  field: Field;
  number?: number;
  integer?: bigint;
  text?: Uint8Array;
  items?: Given[];
}

/** The core allows 32 tables inside each other. This only stops an object that holds itself. */
const maxLevels = 128;

/** A field that is left out has its default. Throws for a name that the game lacks, or a value of the wrong kind. */
export function givenFor(type: Type, fields: object, prefix = ""): Given[] {
  return Object.entries(fields).flatMap(([key, value]: [string, unknown]) => {
    const name = prefix + key;
    const field = type.fields.find((other) => other.name === name);
    const isStruct = type.fields.some((other) => other.name.startsWith(`${name}.`));
    if (isStruct && isObject(value)) return givenFor(type, value, `${name}.`);
    if (!field) return unknownName(type.name, name, type.fields);
    return value === undefined ? [] : [convert(field, value, `${type.name}.${name}`, 0)];
  });
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !isList(value);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

function unknownName(path: string, name: string, known: readonly Field[]): never {
  throw new TypeError(`${path} has no field ${name}; it has ${known.map((field) => field.name).join(", ") || "none"}`);
}

function wrong(path: string, value: unknown, wanted: string): never {
  const given =
    typeof value === "string"
      ? JSON.stringify(value)
      : isList(value)
        ? "a list"
        : isObject(value)
          ? "an object"
          : String(value);
  throw new TypeError(`${path} must be ${wanted}, not ${given}`);
}

function convert(field: Field, value: unknown, path: string, level: number): Given {
  if (level > maxLevels) throw new RangeError(`${path.split(/[.[]/, 2).join(".")} is nested more than 32 deep`);
  if (isCompound(field)) return { field, items: itemsOf(field, value, path, level + 1) };
  if (field.scalar === "Text") {
    return typeof value === "string"
      ? { field, text: new TextEncoder().encode(value) }
      : wrong(path, value, "a string");
  }
  if (isFloat(field)) return typeof value === "number" ? { field, number: value } : wrong(path, value, "a number");
  return { field, integer: integerOf(field, value, path) };
}

function itemsOf({ scalar, members, maxItems }: Field, value: unknown, path: string, level: number): Given[] {
  if (scalar === "List" || scalar === "Array") {
    if (!isList(value)) return wrong(path, value, "a list");
    if (value.length > maxItems) throw new RangeError(`${path} has more than ${maxItems} items`);
    return Array.from(value, (item, at) => convert(members[0], item, `${path}[${at}]`, level));
  }
  if (value === null && (scalar === "Optional" || scalar === "Union")) return [];
  if (scalar === "Optional") return [convert(members[0], value, path, level)];
  if (!isObject(value)) return wrong(path, value, scalar === "Union" ? "{ type, value } or null" : "an object");
  if (scalar === "Union") {
    const member = members.find(({ name }) => name === value.type);
    if (!member) return wrong(`${path}.type`, value.type, `one of ${members.map(({ name }) => name).join(", ")}`);
    return [convert(member, value.value ?? {}, `${path}.${member.name}`, level)];
  }
  return Object.entries(value).flatMap(([name, inner]) => {
    const member = members.find((other) => other.name === name) ?? unknownName(path, name, members);
    return inner === undefined ? [] : [convert(member, inner, `${path}.${name}`, level)];
  });
}

function valueNamed(names: ReadonlyMap<string, bigint>, name: unknown, path: string): bigint {
  return names.get(String(name)) ?? wrong(path, name, `one of ${[...names.keys()].join(", ")}`);
}

function integerOf(field: Field, value: unknown, path: string): bigint {
  if (field.scalar === "Bool") return typeof value === "boolean" ? BigInt(value) : wrong(path, value, "true or false");
  if (field.values.size !== 0 && typeof value === "string") return valueNamed(field.values, value, path);
  if (field.flags.size !== 0 && (typeof value === "string" || Array.isArray(value))) {
    const names: unknown[] = typeof value === "string" ? (value.match(/[^\s|,]+/g) ?? []) : value;
    return names.reduce<bigint>((sum, name) => sum | valueNamed(field.flags, name, path), 0n);
  }
  const count = 1n << BigInt(field.scalar.replace(/U?Int/, ""));
  const least = field.scalar.startsWith("Int") ? -count / 2n : 0n;
  const integer = typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof integer === "bigint" && integer >= least && integer < least + count) return integer;
  return wrong(path, value, `a whole number from ${least} to ${least + count - 1n}`);
}
