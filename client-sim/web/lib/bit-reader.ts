import { malformed } from "./goodbye";

/** Bits fill each byte from its lowest, and numbers come lowest bit first. */
export class BitReader {
  private position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get atEnd(): boolean {
    return this.position >= this.bytes.length * 8;
  }

  skipToByte(): void {
    this.position = (this.position + 7) & ~7;
  }

  flag(): boolean {
    return this.bits(1) !== 0;
  }

  /** Up to 24 bits. */
  bits(count: number): number {
    const { bytes, position } = this;
    this.position += count;
    if (this.position > bytes.length * 8) malformed("a block that is cut short");
    let value = 0;
    for (let at = (this.position - 1) >> 3; at >= position >> 3; at--) value = (value << 8) | bytes[at];
    return (value >>> (position & 7)) & ((1 << count) - 1);
  }

  /** Exact up to 53 bits. */
  wide(count: number): number {
    return count <= 24 ? this.bits(count) : this.bits(24) + this.wide(count - 24) * 2 ** 24;
  }

  big(count: number): bigint {
    return count <= 48 ? BigInt(this.wide(count)) : BigInt(this.wide(48)) | (BigInt(this.bits(count - 48)) << 48n);
  }

  varying(): number {
    return this.wide(this.length());
  }

  bigVarying(): bigint {
    return this.big(this.length());
  }

  private length(): number {
    const length = this.bits(6);
    return length === 63 ? 64 : length;
  }
}

export function unzigzag(value: number): number {
  return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
}
