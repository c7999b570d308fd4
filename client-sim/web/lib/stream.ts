// Reliable, ordered messages over packets that the server may drop. Each is a 32-bit length and then its bytes.
import { maxServerMessageBytes, streamWindowBytes } from "./constants";
import { malformed } from "./goodbye";

const lengthBytes = 4;

export class StreamSender {
  /** From `acknowledged` to `end`, at its front. */
  private buffer = new Uint8Array(1024);
  private acknowledged = 0;
  private cursor = 0;
  private highestSent = 0;
  private end = 0;
  private progressAt = 0;

  /** Callers wait for this, so that the buffer holds at most a window and one message. */
  get hasRoom(): boolean {
    return this.end - this.acknowledged < streamWindowBytes;
  }

  get hasSegment(): boolean {
    return this.cursor < Math.min(this.end, this.acknowledged + streamWindowBytes);
  }

  push(message: Uint8Array): void {
    const used = this.end - this.acknowledged;
    const needed = used + lengthBytes + message.length;
    if (needed > this.buffer.length) {
      const larger = new Uint8Array(needed * 2);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    new DataView(this.buffer.buffer).setUint32(used, message.length, true);
    this.buffer.set(message, used + lengthBytes);
    this.end = this.acknowledged + needed;
  }

  acknowledge(offset: number, now: number): void {
    if (offset <= this.acknowledged || offset > this.highestSent) return;
    this.buffer.copyWithin(0, offset - this.acknowledged, this.end - this.acknowledged);
    this.acknowledged = offset;
    this.cursor = Math.max(this.cursor, offset);
    this.progressAt = now;
  }

  rewindIfStalled(now: number, timeoutMs: number): void {
    if (now - this.progressAt >= timeoutMs) this.cursor = this.acknowledged;
  }

  /** Empty if nothing is due. Valid until the next push() or acknowledge(). */
  nextSegment(maxBytes: number, now: number): { offset: number; bytes: Uint8Array } {
    const offset = this.cursor;
    if (offset === this.acknowledged) this.progressAt = now;
    this.cursor = Math.min(this.end, this.acknowledged + streamWindowBytes, offset + maxBytes);
    this.highestSent = Math.max(this.highestSent, this.cursor);
    return { offset, bytes: this.buffer.subarray(offset - this.acknowledged, this.cursor - this.acknowledged) };
  }
}

/** A WebSocket never reorders, so bytes after a gap are not kept: the server goes back to the gap and sends them too. */
export class StreamReceiver {
  consumed = 0;
  private piece = new Uint8Array(lengthBytes);
  private filled = 0;
  private pieceIsLength = true;

  /** Returns the messages that these bytes complete. */
  receive(offset: number, bytes: Uint8Array): Uint8Array[] {
    const messages: Uint8Array[] = [];
    while (offset <= this.consumed && this.consumed < offset + bytes.length) {
      const from = this.consumed - offset;
      const part = bytes.subarray(from, from + this.piece.length - this.filled);
      this.piece.set(part, this.filled);
      this.filled += part.length;
      this.consumed += part.length;
      if (this.filled < this.piece.length) break;
      if (!this.pieceIsLength) messages.push(this.piece);
      this.nextPiece();
    }
    return messages;
  }

  private nextPiece(): void {
    const length = this.pieceIsLength ? new DataView(this.piece.buffer).getUint32(0, true) : lengthBytes;
    if (length === 0 || length > maxServerMessageBytes) malformed("a message that is empty or too long");
    this.piece = new Uint8Array(length);
    this.filled = 0;
    this.pieceIsLength = !this.pieceIsLength;
  }
}
