import { CheckedBuffer } from "./checked-buffer";
import { ackIntervalMs, keepAliveMs, maxPacketBytes, maxPacketsBetweenAcks } from "./constants";
import { malformed } from "./goodbye";
import { ackPacket } from "./messages";
import { StreamReceiver, StreamSender } from "./stream";
import * as wire from "./wire";

/** What FlatBuffers can add around the stream's bytes. */
const headerBytes = 112;
/** Past this much unsent in the socket, a packet is dropped as a network would drop it. */
const maxBufferedBytes = 64 * 1024;
/** Packets of two ticks that come this close together have been waiting for a busy page. */
const bunchedMs = 4;
const socketIsOpen = 1;

/** As much of a WebSocket as the client needs. The browser's and the one in the package ws both fit. */
export interface Socket {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(data: Uint8Array): void;
  close(): void;
}

export interface Traffic {
  bytesSent: number;
  bytesReceived: number;
}

/** The counter nearest to `near` that has these low 32 bits. */
export function expand(low: number, near: number): number {
  return near + ((low - near) | 0);
}

/** What belongs to one connection and starts afresh with the next: sequence numbers and streams. */
export class Link {
  readonly outgoing = new StreamSender();
  readonly incoming = new StreamReceiver();
  /** Written once, since the parts of two different ones would not fit together. */
  join?: Uint8Array[];
  joinSentAt = -Infinity;
  /** How many packets the server dropped just before the newest. */
  gap = 0;

  private newest = 0;
  private newestTick = 0;
  private applied = 0n;
  /** How many packets in a row have been applied, and the last of them. */
  private run = 0;
  private runEnd = 0;
  private received = 0;
  private unacknowledged = 0;
  private hurried = false;
  private sentAt = -Infinity;

  constructor(
    readonly socket: Socket,
    private readonly traffic: Traffic,
    public heardAt: number,
  ) {}

  get open(): boolean {
    return this.socket.readyState === socketIsOpen;
  }

  get heard(): boolean {
    return this.received !== 0;
  }

  parse(data: unknown): wire.ServerPacket {
    if (!(data instanceof ArrayBuffer) || data.byteLength > maxPacketBytes) malformed("something that is not a packet");
    this.traffic.bytesReceived += data.byteLength;
    return wire.ServerPacket.getRootAsServerPacket(new CheckedBuffer(new Uint8Array(data)));
  }

  /** Gives the messages that a packet completes, or nothing if it is a repeat. */
  receive(packet: wire.ServerPacket, now: number): Uint8Array[] | undefined {
    if (!this.heard) this.newest = packet.sequence() - 1;
    const ahead = expand(packet.sequence(), this.newest) - this.newest;
    if (ahead <= 0) return undefined;
    this.newest += ahead;
    this.gap = ahead - 1;
    this.applied = BigInt.asUintN(64, this.applied << BigInt(Math.min(ahead, 64)));
    this.received++;
    this.unacknowledged++;
    // Were only the first of a bunch acknowledged, the server would take its wait for a queue in the network, and send less.
    if (packet.tick() !== this.newestTick && now - this.heardAt < bunchedMs) this.hurried = true;
    this.newestTick = packet.tick();
    this.heardAt = now;

    this.outgoing.acknowledge(Number(packet.streamAck()), now);
    const bytes = packet.streamArray();
    if (!bytes) return [];
    this.hurried = true;
    return this.incoming.receive(Number(packet.streamOffset()), bytes);
  }

  /** The newest packet's state was applied. Returns whether that completes a tick of so many parts. */
  markApplied(parts: number): boolean {
    this.applied |= 1n;
    this.run = this.runEnd === this.newest - 1 ? this.run + 1 : 1;
    this.runEnd = this.newest;
    return parts !== 0 && this.run >= parts;
  }

  /** Sends the acknowledgement and the stream, if either is due. */
  flush(now: number): void {
    const waited = now - this.sentAt >= (this.unacknowledged === 0 ? keepAliveMs : ackIntervalMs);
    if (!(waited || this.hurried || this.outgoing.hasSegment || this.unacknowledged >= maxPacketsBetweenAcks)) return;
    const ack = {
      ack: this.newest >>> 0,
      applied: this.applied,
      received: this.received,
      delayMs: now - this.heardAt,
      streamAck: this.incoming.consumed,
    };
    do this.send(ackPacket(ack, this.outgoing.nextSegment(maxPacketBytes - headerBytes, now)));
    while (this.outgoing.hasSegment);
    this.unacknowledged = 0;
    this.hurried = false;
    this.sentAt = now;
  }

  send(packet: Uint8Array): void {
    if (!this.open || this.socket.bufferedAmount > maxBufferedBytes) return;
    this.traffic.bytesSent += packet.length;
    this.socket.send(packet);
  }
}
