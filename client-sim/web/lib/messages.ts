// The messages of wire.fbs, to and from plain values.
import { Builder } from "flatbuffers";
import { joinPartBytes, maxPacketBytes, version } from "./constants";
import { ProtocolError, malformed } from "./goodbye";
import * as wire from "./wire";

export interface Rect {
  readonly minX: number;
  readonly minY: number;
  readonly maxX: number;
  readonly maxY: number;
}

export interface Welcome {
  readonly player: number;
  readonly room: string;
  /** Differs after the server has restarted. */
  readonly epoch: bigint;
  readonly tickRate: number;
  readonly worldSize: number;
  /** The longest side that a view may have; 0 is no limit. */
  readonly maxView: number;
  readonly maxMessageBytes: number;
}

export interface Join {
  room: string;
  secret: Uint8Array;
  resume: boolean;
  token: string;
  view: Rect | undefined;
  lastNotice: number;
  attempt: number;
  epoch: bigint;
}

export interface Acknowledgement {
  ack: number;
  applied: bigint;
  received: number;
  delayMs: number;
  streamAck: number;
}

export interface TableRecord {
  type: number;
  bytes: Uint8Array;
}

const builder = new Builder(2048);

export function readWelcome(message: wire.Welcome): Welcome {
  if (message.version() !== version) {
    const text = `the server chose protocol version ${message.version()}, and this client speaks ${version}`;
    throw new ProtocolError(text, "Version");
  }
  const worldSize = message.worldSize();
  if (message.player() === 0 || message.tickRate() === 0 || !(worldSize > 0 && worldSize < Infinity)) {
    malformed("a welcome with no player, tick rate or world");
  }
  return {
    player: message.player(),
    room: message.room() ?? "",
    epoch: message.epoch(),
    tickRate: message.tickRate(),
    worldSize,
    maxView: message.maxView(),
    maxMessageBytes: message.maxMessageBytes(),
  };
}

/** One packet, or several if a long token makes it too large. */
export function joinPackets(join: Join): Uint8Array[] {
  const whole = joinPacket(join);
  if (whole.length <= maxPacketBytes) return [whole];
  return Array.from({ length: Math.ceil(whole.length / joinPartBytes) }, (_, index) => {
    builder.clear();
    const bytes = putBytes(whole.subarray(index * joinPartBytes, (index + 1) * joinPartBytes));
    const part = wire.JoinPart.createJoinPart(builder, whole.length, index, bytes);
    wire.ClientPacket.startClientPacket(builder);
    wire.ClientPacket.addJoinPart(builder, part);
    return finish(wire.ClientPacket.endClientPacket(builder));
  });
}

function joinPacket(join: Join): Uint8Array {
  builder.clear();
  const room = builder.createString(join.room);
  const token = builder.createString(join.token);
  const secret = putBytes(join.secret);
  wire.Join.startJoin(builder);
  wire.Join.addLastNotice(builder, BigInt(join.lastNotice));
  wire.Join.addEpoch(builder, join.epoch);
  wire.Join.addRoom(builder, room);
  wire.Join.addToken(builder, token);
  wire.Join.addSecret(builder, secret);
  wire.Join.addAttempt(builder, join.attempt);
  if (join.view) wire.Join.addView(builder, putRect(join.view));
  wire.Join.addVersion(builder, version);
  wire.Join.addResume(builder, join.resume);
  const table = wire.Join.endJoin(builder);
  wire.ClientPacket.startClientPacket(builder);
  wire.ClientPacket.addJoin(builder, table);
  return finish(wire.ClientPacket.endClientPacket(builder));
}

export function ackPacket(ack: Acknowledgement, segment: { offset: number; bytes: Uint8Array }): Uint8Array {
  builder.clear();
  const stream = segment.bytes.length === 0 ? 0 : putBytes(segment.bytes);
  wire.ClientPacket.startClientPacket(builder);
  wire.ClientPacket.addApplied(builder, ack.applied);
  wire.ClientPacket.addReceived(builder, BigInt(ack.received));
  wire.ClientPacket.addStreamAck(builder, BigInt(ack.streamAck));
  wire.ClientPacket.addStreamOffset(builder, BigInt(stream === 0 ? 0 : segment.offset));
  wire.ClientPacket.addStream(builder, stream);
  wire.ClientPacket.addAck(builder, ack.ack);
  wire.ClientPacket.addAckDelay(builder, Math.min(Math.round(ack.delayMs), 0xffff));
  return finish(wire.ClientPacket.endClientPacket(builder));
}

export function commandMessage(number: number, records: readonly TableRecord[]): Uint8Array {
  builder.clear();
  const tables = records.map(({ type, bytes }) => wire.Record.createRecord(builder, type, putBytes(bytes, 8)));
  const components = wire.Command.createComponentsVector(builder, tables);
  const command = wire.Command.createCommand(builder, BigInt(number), components);
  return clientMessage(() => wire.ClientMessage.addCommand(builder, command));
}

export function viewMessage(view: Rect): Uint8Array {
  builder.clear();
  return clientMessage(() => wire.ClientMessage.addView(builder, putRect(view)));
}

export function leaveMessage(): Uint8Array {
  builder.clear();
  return clientMessage(() => wire.ClientMessage.addLeave(builder, true));
}

function clientMessage(addField: () => void): Uint8Array {
  wire.ClientMessage.startClientMessage(builder);
  addField();
  return finish(wire.ClientMessage.endClientMessage(builder));
}

function putRect(rect: Rect): number {
  return wire.Rect.createRect(builder, rect.minX, rect.minY, rect.maxX, rect.maxY);
}

function putBytes(bytes: Uint8Array, alignment = 1): number {
  builder.startVector(1, bytes.length, alignment);
  for (let at = bytes.length - 1; at >= 0; at--) builder.writeInt8(bytes[at]);
  return builder.endVector();
}

function finish(root: number): Uint8Array {
  builder.finish(root);
  return builder.asUint8Array().slice();
}
