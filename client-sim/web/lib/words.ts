// How blocks hold each kind of field. docs/protocol.md has the table.
import { type BitReader, unzigzag } from "./bit-reader";
import { decodeText } from "./checked-buffer";
import { malformed } from "./goodbye";
import { type Field, isFloat } from "./schema";
import { type Value, integerValue } from "./values";

/** The protocol's integer, except that texts and unquantised floats are held as themselves. */
export type Word = number | bigint | string;

export const wholeWidth = 15;

const scratch = new DataView(new ArrayBuffer(8));

export function readWidth(input: BitReader, field: Field): number {
  const varying = field.angleBits === 0 && (field.steps !== 0 || /Int(16|32|64)/.test(field.scalar));
  return varying ? input.bits(4) : input.bits(1) * wholeWidth;
}

export function readWhole(input: BitReader, field: Field, symbols: readonly string[]): Word {
  if (field.angleBits !== 0) return input.bits(field.angleBits);
  if (field.steps !== 0) return unzigzag(input.varying());
  switch (field.scalar) {
    case "Bool":
      return input.bits(1);
    case "Int8":
      return (input.bits(8) << 24) >> 24;
    case "UInt8":
      return input.bits(8);
    case "Int16":
    case "Int32":
      return unzigzag(input.varying());
    case "UInt16":
    case "UInt32":
      return input.varying();
    case "Int64": {
      const zigzag = input.bigVarying();
      return (zigzag >> 1n) ^ -(zigzag & 1n);
    }
    case "UInt64":
      return input.bigVarying();
    case "Float32":
      scratch.setUint32(0, input.wide(32));
      return scratch.getFloat32(0);
    case "Float64":
      scratch.setBigUint64(0, input.big(64));
      return scratch.getFloat64(0);
    case "Text":
      return readText(input, field, symbols);
  }
}

/** The word nearest to `held` that has the next `width` bits as its lowest. */
export function readNearest(input: BitReader, field: Field, held: Word, width: number): Word {
  const low = input.bits(width);
  if (typeof held !== "bigint") return Number(held) + (((low - Number(held)) << (32 - width)) >> (32 - width));
  const word = held + BigInt.asIntN(width, BigInt(low) - held);
  return field.scalar === "Int64" ? BigInt.asIntN(64, word) : BigInt.asUintN(64, word);
}

export function valueOfWord(field: Field, word: Word): Value {
  if (typeof word === "string") return word;
  if (!isFloat(field)) return integerValue(field, word);
  const turns = field.angleBits === 0 ? 0 : 1 << field.angleBits;
  const value = turns !== 0 ? (Number(word) * 360) / turns : Number(word) / (field.steps || 1);
  return field.scalar === "Float32" ? Math.fround(value) : value;
}

function readText(input: BitReader, field: Field, symbols: readonly string[]): string {
  const isSymbol = input.flag();
  const number = input.varying();
  if (isSymbol) return number < symbols.length ? symbols[number] : malformed("a symbol that it had not defined");
  if (number > field.maxBytes) malformed(`too long a text for ${field.type.name}.${field.name}`);
  return decodeText(Uint8Array.from({ length: number }, () => input.bits(8)));
}
