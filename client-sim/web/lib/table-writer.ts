// Writes one of the game's own FlatBuffers tables, knowing only the schema that the server sent.
import { Builder } from "flatbuffers";
import { type Field, type Type, isFloat, scalarBytes } from "./schema";
import { type Fields, flatten } from "./values";

/** A field that is left out has its default. Throws for a field that the type lacks, or a value that it cannot hold. */
export function writeTable(type: Type, fields: Fields): Uint8Array {
  const values = flatten(fields);
  for (const name of values.keys()) requireField(type, name);
  const builder = new Builder(128);
  const texts = new Map<Field, number>();
  const slots = new Map<number, { bytes: Uint8Array; alignment: number }>();
  for (const field of type.fields) {
    const value = values.get(field.name);
    const { slot, slotBytes, alignment, offset } = field.layout;
    if (field.scalar === "Text") {
      if (value !== undefined) texts.set(field, builder.createString(textBytes(field, value)));
      continue;
    }
    // The members of a struct share a slot.
    const shared = slots.get(slot) ?? { bytes: new Uint8Array(slotBytes), alignment };
    shared.bytes.set(scalarOf(field, value), offset);
    slots.set(slot, shared);
  }

  builder.startObject(Math.max(0, ...type.fields.map((field) => numberOf(field.layout.slot) + 1)));
  for (const [field, text] of texts) builder.addFieldOffset(numberOf(field.layout.slot), text, 0);
  for (const [slot, { bytes, alignment }] of slots) {
    builder.prep(alignment, bytes.length);
    for (const byte of bytes.reverse()) builder.writeInt8(byte);
    builder.addFieldStruct(numberOf(slot), builder.offset(), 0);
  }
  builder.finish(builder.endObject());
  return builder.asUint8Array();
}

/** A vtable has two entries of its own, and then two bytes for each field. */
function numberOf(slot: number): number {
  return slot / 2 - 2;
}

function requireField(type: Type, name: string): void {
  const known = type.fields.map((field) => field.name);
  if (known.includes(name)) return;
  throw new TypeError(`${type.name} has no field ${name}; it has ${known.join(", ") || "none"}`);
}

function wrong(field: Field, value: unknown, wanted: string): never {
  const given = typeof value === "string" ? JSON.stringify(value) : String(value);
  throw new TypeError(`${field.type.name}.${field.name} must be ${wanted}, not ${given}`);
}

function textBytes(field: Field, value: unknown): Uint8Array {
  return typeof value === "string" ? new TextEncoder().encode(value) : wrong(field, value, "a string");
}

function scalarOf(field: Field, value: unknown): Uint8Array {
  const view = new DataView(new ArrayBuffer(8));
  if (value === undefined) view.setBigUint64(0, field.layout.defaultBits, true);
  else if (!isFloat(field)) view.setBigUint64(0, integerOf(field, value), true);
  else if (typeof value !== "number") wrong(field, value, "a number");
  else if (field.scalar === "Float32") view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  return new Uint8Array(view.buffer, 0, scalarBytes[field.scalar]);
}

function integerOf(field: Field, value: unknown): bigint {
  if (field.scalar === "Bool") return typeof value === "boolean" ? BigInt(value) : wrong(field, value, "true or false");
  if (field.values.size !== 0 && typeof value === "string") {
    return field.values.get(value) ?? wrong(field, value, `one of ${[...field.values.keys()].join(", ")}`);
  }
  const count = 1n << BigInt(scalarBytes[field.scalar] * 8);
  const least = field.scalar.startsWith("Int") ? -count / 2n : 0n;
  const integer = typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof integer === "bigint" && integer >= least && integer < least + count) return integer;
  return wrong(field, value, `a whole number from ${least} to ${least + count - 1n}`);
}
