import { type Components, sendCommand } from "./commands";
import { Core, on } from "./core";
import { Emitter } from "./emitter";
import { type Goodbye, readGoodbye } from "./goodbye";
import { Line, type Socket } from "./line";
import { type ClientOptions, type Rect, settingsOf } from "./options";
import { Replica } from "./replica";
import { Schema } from "./schema";
import { type Stats, liveStats, readStats } from "./stats";
import { Arena, Reader } from "./structs";
import { type Fields, nest, readText, readValue, valueBytes } from "./values";
import { type Pointer, bytesAt, check, coreTime, wasm } from "./wasm";
import { type Welcome, readWelcome } from "./welcome";

const updateIntervalMs = 50;
/** By their numbers in tickflock.h. */
const states = ["joining", "playing", "resuming", "leaving", "closed"] as const;

export type State = (typeof states)[number];

export interface ClientEvents {
  state: [state: State];
  /** On joining and on each resume, before any state. */
  welcome: [welcome: Welcome, schema: Schema];
  /** The server has applied or refused the command of this number. */
  applied: [command: number];
  refusal: [command: number, reason: string];
  event: [name: string, fields: Fields];
}

/** A player on a server. It connects when made, and resumes by itself. */
export class Client extends Emitter<ClientEvents> {
  readonly replica: Replica;
  readonly stats: Stats;
  state: State;
  /** Why the last connection ended. */
  goodbye: Goodbye | undefined;
  /** @internal */
  readonly core: Core;

  private readonly line: Line;
  private joined: { welcome: Welcome; schema: Schema } | undefined;
  /** That of the entities which the core holds. It outlasts `joined`. */
  private coreSchema: Schema | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;
  private updateQueued = false;
  private hasHungUp = false;
  /** How many times it has been closed or restarted without the core having been told yet. */
  private overrulings = 0;

  constructor(url: string, options: ClientOptions = {}) {
    super();
    const settings = settingsOf(url, options);
    this.line = new Line(settings, {
      changed: () => this.update(),
      received: (message, socket) => this.receive(message, socket),
      hungUp: () => (this.hasHungUp = true),
    });
    this.core = new Core(settings, this.line, (event) => this.handle(event));
    this.replica = new Replica(this.core);
    this.stats = liveStats(this.core);
    this.state = states[wasm().tickflock_get_state(this.core.handle)];
    if (options.view) this.setView(options.view);
    this.startUpdating();
  }

  get welcome(): Welcome | undefined {
    return this.joined?.welcome;
  }

  get schema(): Schema | undefined {
    return this.joined?.schema;
  }

  /** Sent, and not yet applied or refused. */
  get pendingCommands(): number {
    return readStats(this.core).commandsPending;
  }

  /** Applied, and then undone because the server was killed before it had saved them. */
  get lostCommands(): number {
    return readStats(this.core).commandsLost;
  }

  /** Waits until it is playing. Fails with the goodbye as its cause if it closes first. */
  async ready(): Promise<void> {
    while (this.state !== "playing") {
      if (this.state === "closed") throw new Error(this.goodbye?.text, { cause: this.goodbye });
      await this.nextState();
    }
  }

  /** Queues one command, to be applied exactly once, and gives its number. */
  send(components: Components): number {
    if (!this.schema) throw new Error("cannot send a command before the server's schema has come; await ready() first");
    if (this.state === "leaving" || this.state === "closed") {
      throw new Error(`cannot send a command: the client is ${this.state}`);
    }
    const number = sendCommand(this.core, this.schema, components);
    this.updateSoon();
    return number;
  }

  setView({ minX, minY, maxX, maxY }: Rect): void {
    check(wasm().tickflock_set_view(this.core.handle, minX, minY, maxX, maxY));
    this.updateSoon();
  }

  /** The server's time to draw at `now`, in ticks and their fractions. */
  tickToDraw(now = performance.now()): number {
    return wasm().tickflock_tick_to_draw(this.core.handle, coreTime(now));
  }

  /** A text for the option `session`, with which a reloaded page or another process resumes. Keep it secret. */
  exportSession(): string {
    return Arena.with((arena) => {
      const result = arena.block(8);
      check(wasm().tickflock_export_session(this.core.handle, result, result + 4));
      const from = new Reader(result);
      return btoa(Array.from(bytesAt(from.uint32(), from.uint32()), (byte) => String.fromCharCode(byte)).join(""));
    });
  }

  /** Ends the session once its commands are applied. */
  async leave(): Promise<void> {
    if (this.state !== "closed" && this.state !== "leaving") {
      this.core.whenIdle(() => wasm().tickflock_leave(this.core.handle));
      this.setState("leaving");
      this.updateSoon();
    }
    while (this.state === "leaving") await this.nextState();
  }

  /** Hangs up at once. The server keeps the session until its time to resume runs out. */
  close(): void {
    if (this.state === "closed") return;
    this.overrule(() => wasm().tickflock_close(this.core.handle));
    this.goodbye = { reason: "Left", text: "you closed the connection", resumable: false };
    this.setState("closed");
  }

  /** After it has closed: joins as a new player, with the same options and handlers. */
  joinAnew(): void {
    if (this.state !== "closed") throw new Error(`cannot join anew while ${this.state}; await leave() first`);
    this.joined = undefined;
    this.overrule(() => wasm().tickflock_join_anew(this.core.handle));
    this.startUpdating();
    this.setState("joining");
  }

  /**
   * A handler may close the client or join anew, but the core cannot do that in the middle of a packet. So this class
   * shows the result at once, and ignores what the core says of the session until that has caught up.
   */
  private overrule(call: () => void): void {
    this.overrulings++;
    this.core.whenIdle(() => {
      call();
      this.overrulings--;
    });
  }

  private setState(state: State): void {
    if (state === this.state) return;
    this.state = state;
    if (state === "closed") clearInterval(this.timer);
    this.emit("state", state);
  }

  private nextState(): Promise<void> {
    return new Promise((resolve) => {
      const stop = this.on("state", () => {
        stop();
        resolve();
      });
    });
  }

  private startUpdating(): void {
    this.timer = setInterval(() => this.update(), updateIntervalMs);
    this.updateSoon();
  }

  /** After the caller returns, so that its commands share packets and none leaves while one is half applied. */
  private updateSoon(): void {
    if (this.updateQueued) return;
    this.updateQueued = true;
    queueMicrotask(() => {
      this.updateQueued = false;
      this.update();
    });
  }

  private update(): void {
    this.core.whenIdle(() => {
      check(wasm().tickflock_update(this.core.handle, coreTime()));
      if (!this.hasHungUp || this.state === "closed") return;
      this.hasHungUp = false;
      if (this.overrulings === 0) this.readGoodbye();
      // In a hidden tab the interval may run only once a minute, which a timer set from a socket's event is spared.
      const waitSeconds = wasm().web_next_dial(this.core.handle) - coreTime();
      setTimeout(() => this.update(), Math.max(0, waitSeconds * 1000) + 1);
    });
  }

  private receive(message: unknown, socket: Socket): void {
    this.core.whenIdle(() => {
      if (this.line.socket !== socket) return;
      const isPacket = message instanceof ArrayBuffer && message.byteLength <= wasm().web_max_packet_bytes();
      Arena.with((arena) => {
        const packet = isPacket ? arena.bytes(new Uint8Array(message)) : 0;
        wasm().web_receive(this.line.connection, packet, isPacket ? message.byteLength : 0, coreTime());
      });
    });
    // A hidden tab's timers may run once a minute, but its messages still come.
    this.update();
  }

  /** Takes a tickflock_event. */
  private handle(event: Reader): void {
    const [kind, row, id] = [event.uint32(), event.uint32(), event.count()];
    const schema = this.coreSchema;
    if (kind === on.remove) this.replica.removed(id);
    else if (kind === on.add && schema) this.replica.added(id, row, schema);
    else if (kind === on.change && schema) this.replica.changed(id, event.int64(), schema);
    else if (kind === on.welcome) this.takeWelcome();
    else if (this.overrulings === 0) this.handleSession(kind, event);
  }

  private handleSession(kind: number, event: Reader): void {
    event.int64(); // the components
    const [command, type, , values] = [event.count(), event.uint32(), event.uint32(), event.uint32()];
    if (kind === on.state) this.takeState();
    else if (kind === on.applied) this.emit("applied", command);
    else if (kind === on.refusal) this.emit("refusal", command, readText(values));
    else if (kind === on.event) this.takeEvent(type, values);
  }

  private takeState(): void {
    const state = states[wasm().tickflock_get_state(this.core.handle)];
    if (state === "resuming" || state === "closed") this.readGoodbye();
    // The core may not have heard yet that a handler has left.
    if (this.state !== "leaving" || state === "closed") this.setState(state);
  }

  private readGoodbye(): void {
    const goodbye = wasm().tickflock_get_goodbye(this.core.handle);
    if (goodbye !== 0) this.goodbye = readGoodbye(goodbye);
  }

  private takeWelcome(): void {
    const { game, welcome } = readWelcome(wasm().tickflock_get_welcome(this.core.handle));
    const schema =
      this.joined?.welcome.epoch === welcome.epoch ? this.joined.schema : new Schema(game, this.core.handle);
    this.coreSchema = schema;
    if (this.overrulings !== 0) return;
    this.joined = { welcome, schema };
    if (this.state !== "leaving") this.setState("playing");
    this.emit("welcome", welcome, schema);
  }

  private takeEvent(number: number, values: Pointer): void {
    const type = this.coreSchema?.types[number];
    if (!type) return;
    const fields = nest(
      type,
      (field) => readValue(field, values + (field.index - type.fields[0].index) * valueBytes) ?? 0,
    );
    this.emit("event", type.name, fields);
  }
}
