import { ByteBuffer } from "flatbuffers";
import { malformed } from "./goodbye";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

/** FlatBuffers has no verifier for JavaScript, so this checks each read as it is made. The rest build on these. */
export class CheckedBuffer extends ByteBuffer {
  slice(offset: number, length: number): Uint8Array {
    this.require(offset, length);
    return this.bytes().subarray(offset, offset + length);
  }

  override readUint8(offset: number): number {
    this.require(offset, 1);
    return super.readUint8(offset);
  }

  override readUint16(offset: number): number {
    this.require(offset, 2);
    return super.readUint16(offset);
  }

  override readInt32(offset: number): number {
    this.require(offset, 4);
    return super.readInt32(offset);
  }

  override __vector_len(offset: number): number {
    const length = super.__vector_len(offset);
    this.require(this.__vector(offset), length);
    return length;
  }

  override __string(offset: number): string {
    return decodeText(this.slice(this.__vector(offset), this.__vector_len(offset)));
  }

  private require(offset: number, length: number): void {
    if (offset < 0 || length < 0 || offset + length > this.capacity()) malformed("a damaged FlatBuffer");
  }
}
