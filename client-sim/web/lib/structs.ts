// C structs in the core's memory.
import { type Pointer, memory, textAt, view, wasm } from "./wasm";

const encoder = new TextEncoder();

/** Walks a struct's members in the order that tickflock.h declares them. Each is aligned to its own size. */
class Cursor {
  constructor(private at: Pointer) {}

  protected next(size: 4 | 8): Pointer {
    const start = (this.at + size - 1) & -size;
    this.at = start + size;
    return start;
  }
}

export class Reader extends Cursor {
  /** Also a pointer or a size_t. */
  uint32(): number {
    return view().getUint32(this.next(4), true);
  }

  int32(): number {
    return view().getInt32(this.next(4), true);
  }

  int64(): bigint {
    return view().getBigInt64(this.next(8), true);
  }

  /** A uint64_t that counts something, and so fits a number. */
  count(): number {
    const at = this.next(8);
    return view().getUint32(at, true) + view().getUint32(at + 4, true) * 2 ** 32;
  }

  double(): number {
    return view().getFloat64(this.next(8), true);
  }

  text(): string {
    return textAt(this.uint32());
  }
}

export class Writer extends Cursor {
  uint32(value: number): this {
    view().setUint32(this.next(4), value, true);
    return this;
  }

  int64(value: bigint): this {
    view().setBigInt64(this.next(8), value, true);
    return this;
  }

  double(value: number): this {
    view().setFloat64(this.next(8), value, true);
    return this;
  }
}

/** Memory for the arguments of one call. */
export class Arena {
  private readonly blocks: Pointer[] = [];

  static with<T>(call: (arena: Arena) => T): T {
    const arena = new Arena();
    try {
      return call(arena);
    } finally {
      for (const block of arena.blocks) wasm().free(block);
    }
  }

  /** Its bytes are whatever they were. */
  block(size: number): Pointer {
    const block = wasm().malloc(size || 1);
    if (block === 0) throw new RangeError("Tickflock's core is out of memory");
    this.blocks.push(block);
    return block;
  }

  /** A copy, followed by a zero. */
  bytes(bytes: Uint8Array): Pointer {
    const block = this.block(bytes.length + 1);
    memory().set(bytes, block);
    memory()[block + bytes.length] = 0;
    return block;
  }

  text(text: string): Pointer {
    return this.bytes(encoder.encode(text));
  }

  uint32s(values: readonly number[]): Pointer {
    const block = this.block(values.length * 4);
    const writer = new Writer(block);
    for (const value of values) writer.uint32(value);
    return block;
  }
}
