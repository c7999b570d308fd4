// Reads one of the game's own FlatBuffers tables, knowing only the schema that the server sent.
import { CheckedBuffer } from "./checked-buffer";
import { type Field, type Type, isFloat, scalarBytes } from "./schema";
import { type Fields, type Value, integerValue, nest } from "./values";

export function readTable(type: Type, bytes: Uint8Array): Fields {
  const buffer = new CheckedBuffer(bytes);
  const table = buffer.readInt32(0);
  return nest(type, (field) => readField(field, buffer, table));
}

function readField(field: Field, buffer: CheckedBuffer, table: number): Value {
  const place = buffer.__offset(table, field.layout.slot);
  if (field.scalar === "Text") return place === 0 ? "" : buffer.__string(table + place);
  const bytes = new Uint8Array(8);
  const view = new DataView(bytes.buffer);
  if (place === 0) view.setBigUint64(0, field.layout.defaultBits, true);
  else bytes.set(buffer.slice(table + place + field.layout.offset, scalarBytes[field.scalar]));
  if (isFloat(field)) return field.scalar === "Float32" ? view.getFloat32(0, true) : view.getFloat64(0, true);

  const bits = scalarBytes[field.scalar] * 8;
  const raw = view.getBigUint64(0, true);
  const integer = field.scalar.startsWith("Int") ? BigInt.asIntN(bits, raw) : BigInt.asUintN(bits, raw);
  return integerValue(field, bits === 64 ? integer : Number(integer));
}
