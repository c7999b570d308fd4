import { CheckedBuffer } from "./checked-buffer";
import { CommandQueue } from "./commands";
import { Decoder } from "./decoder";
import type { Emitter } from "./emitter";
import { malformed } from "./goodbye";
import { type Link, expand } from "./link";
import { type Welcome, readWelcome } from "./messages";
import type { Replica } from "./replica";
import { Schema } from "./schema";
import { ServerClock } from "./server-clock";
import { readTable } from "./table-reader";
import type { Fields } from "./values";
import * as wire from "./wire";

/** How many dropped ticks motion is spread over. */
const maxBridgedTicks = 3;

export interface SessionEvents {
  /** On joining and on each resume, before any state. */
  welcome: [welcome: Welcome, schema: Schema];
  /** The server has applied or refused the command of this number. */
  applied: [command: number];
  refusal: [command: number, reason: string];
  event: [name: string, fields: Fields];
}

/** What outlives a connection, and how the server's packets change it. */
export class Session {
  readonly commands = new CommandQueue();
  joined: { welcome: Welcome; schema: Schema; clock: ServerClock } | undefined;
  lastNotice = 0;
  /** The present connection's, once that has had its welcome. */
  decoder: Decoder | undefined;

  constructor(
    readonly secret: Uint8Array,
    private readonly replica: Replica,
    private readonly listeners: Pick<Emitter<SessionEvents>, "emit">,
  ) {}

  readMessage(bytes: Uint8Array): void {
    const message = wire.ServerMessage.getRootAsServerMessage(new CheckedBuffer(bytes));
    const welcome = message.welcome();
    if (welcome && !this.decoder) {
      this.readWelcome(welcome);
      return;
    }
    if (welcome || !this.decoder) malformed("a message that is out of place");
    for (let at = 0; at < message.symbolsLength(); at++) this.decoder.addSymbol(message.symbols(at));
    const refusal = message.refusal();
    const event = message.event();
    if (refusal ?? event) this.lastNotice++;
    if (refusal) this.listeners.emit("refusal", Number(refusal.command()), refusal.reason() ?? "");
    else if (event) this.readEvent(event);
  }

  /** State from before the newest tick is passed over, so the replica's time only ever moves forwards. */
  readState(packet: wire.ServerPacket, link: Link, now: number): void {
    const { decoder, replica } = this;
    if (!decoder) return;
    const tick = expand(packet.tick(), replica.tick);
    if (tick >= replica.tick && packet.needsStream() <= link.incoming.consumed) {
      if (tick > replica.tick) this.beginTick(tick, link.gap, now);
      decoder.apply(packet.stateArray() ?? new Uint8Array());
      if (link.markApplied(packet.parts())) replica.whole = true;
      decoder.removeDeparted();
    }
    this.confirm(packet.lastCommand());
  }

  private beginTick(tick: number, dropped: number, now: number): void {
    // The server sends nothing for a tick in which nothing changed, so only a dropped packet can hide a change.
    const quietUntil = tick - 1 - Math.min(dropped, tick - this.replica.tick - 1, maxBridgedTicks);
    this.joined?.clock.observe(quietUntil, now);
    if (this.replica.whole) this.replica.exactAt = quietUntil;
    this.replica.tick = tick;
    this.replica.whole = false;
  }

  private readWelcome(message: wire.Welcome): void {
    const welcome = readWelcome(message);
    const kept = this.joined?.welcome.epoch === welcome.epoch ? this.joined.schema : undefined;
    const schema = kept ?? new Schema(message.schemaArray() ?? malformed("a welcome with no schema"));
    if (!kept) this.dropEntities();
    this.joined = { welcome, schema, clock: new ServerClock(welcome.tickRate) };
    this.replica.tick = this.replica.exactAt = Number(message.tick());
    this.replica.whole = false;
    this.decoder = new Decoder(this.replica, schema, welcome.tickRate);
    this.lastNotice = Number(message.lastNotice());
    this.commands.rewind(Number(message.lastCommand()));
    this.confirm(message.lastCommand());
    this.listeners.emit("welcome", welcome, schema);
  }

  private readEvent(event: wire.Record): void {
    const type = this.joined?.schema.types.at(event.type());
    if (type?.role !== "Event") malformed("an event that is not in its schema");
    this.listeners.emit("event", type.name, readTable(type, event.bytesArray() ?? malformed(`an empty ${type.name}`)));
  }

  private confirm(last: bigint): void {
    for (const number of this.commands.confirm(Number(last))) this.listeners.emit("applied", number);
  }

  private dropEntities(): void {
    for (const entity of this.replica) {
      this.replica.byId.delete(entity.id);
      this.replica.emit("remove", entity);
    }
  }
}
