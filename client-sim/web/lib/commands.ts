import { type TableRecord, commandMessage } from "./messages";
import type { Schema } from "./schema";
import type { StreamSender } from "./stream";
import { writeTable } from "./table-writer";
import type { Fields } from "./values";

export const maxPendingCommands = 65_536;

/** A command's components by name, such as `{ RightMouse: {}, MouseDown: { x: 1, y: 2 } }`. */
export type Components = Record<string, Fields>;

/** Keeps each command until the server has applied it, so that a new connection can send it again. */
export class CommandQueue {
  private readonly waiting = new Map<number, Components>();
  private lastQueued = 0;
  private lastStreamed = 0;
  private countedAsLost = 0;
  /** Commands that were confirmed, and that the server lost when it crashed. */
  lost = 0;

  get size(): number {
    return this.waiting.size;
  }

  push(schema: Schema, components: Components): number {
    if (this.size >= maxPendingCommands) {
      throw new RangeError(`cannot send a command: ${this.size} are waiting; check pendingCommands first`);
    }
    if (recordsOf(schema, components).length === 0) throw new TypeError("a command needs at least one component");
    this.waiting.set(++this.lastQueued, structuredClone(components));
    return this.lastQueued;
  }

  /** Forgets the commands up to `last`, and gives their numbers. */
  confirm(last: number): number[] {
    const confirmed = [];
    for (let number = this.firstWaiting; number <= Math.min(last, this.lastQueued); number++) confirmed.push(number);
    for (const number of confirmed) this.waiting.delete(number);
    return confirmed;
  }

  /** For a new connection, whose stream has none of them, to a server that has applied them up to `last`. */
  rewind(last: number): void {
    const confirmed = this.firstWaiting - 1;
    this.lost += confirmed - Math.min(Math.max(last, this.countedAsLost), confirmed);
    this.countedAsLost = confirmed;
    this.lastStreamed = 0;
  }

  fill(stream: StreamSender, schema: Schema, maxMessageBytes: number): void {
    for (let number = Math.max(this.lastStreamed + 1, this.firstWaiting); stream.hasRoom; number++) {
      const components = this.waiting.get(number);
      if (!components) return;
      const message = commandMessage(number, recordsOrNone(schema, components));
      // The server refuses a command with no components, and says why, where a long one would end the session.
      stream.push(message.length <= maxMessageBytes ? message : commandMessage(number, []));
      this.lastStreamed = number;
    }
  }

  private get firstWaiting(): number {
    return this.lastQueued - this.size + 1;
  }
}

function recordsOf(schema: Schema, components: Components): TableRecord[] {
  return Object.entries(components).map(([name, fields]) => {
    const type = schema.type(name, "Command");
    return { type: type.index, bytes: writeTable(type, fields) };
  });
}

/** A server that restarted may have a schema that no longer has the command. */
function recordsOrNone(schema: Schema, components: Components): TableRecord[] {
  try {
    return recordsOf(schema, components);
  } catch (error) {
    if (error instanceof TypeError) return [];
    throw error;
  }
}
