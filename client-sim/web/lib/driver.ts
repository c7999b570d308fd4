import type { Client, State } from "./client";
import { Core } from "./core";
import { commandOf, componentsOf, idOf, kindOf, on, rowOf, typeOf, valuesOf } from "./events";
import { readGoodbye } from "./goodbye";
import { Line, type Socket } from "./line";
import type { Settings } from "./options";
import { Schema } from "./schema";
import { Arena } from "./structs";
import { nest, readText, readValue, valueBytes } from "./values";
import { type Pointer, check, coreTime, wasm } from "./wasm";
import { type Welcome, readWelcome } from "./welcome";

const updateIntervalMs = 50;
/** By their numbers in tickflock.h. */
const states = ["joining", "playing", "resuming", "leaving", "closed"] as const;

/** A client's property for its driver. Being a symbol, it cannot clash with a subclass's names. */
export const driver = Symbol("driver");

/** Runs the core for a Client: it feeds it packets and time, and turns what it reports into the client's events. */
export class Driver {
  readonly core: Core;
  readonly line: Line;
  joined: { welcome: Welcome; schema: Schema } | undefined;

  /** That of the entities which the core holds. It outlasts `joined`. */
  private coreSchema: Schema | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;
  private updateQueued = false;
  private hasHungUp = false;
  /** A welcome is announced after the commands that it confirms. */
  private welcomeDue = false;
  /** How many times the client has been closed or restarted without the core having been told yet. */
  private overrulings = 0;

  constructor(
    private readonly client: Client,
    private readonly settings: Settings,
  ) {
    this.line = new Line(settings, {
      changed: () => this.update(),
      received: (message, socket) => this.receive(message, socket),
      hungUp: () => (this.hasHungUp = true),
    });
    this.core = new Core(settings, this.line, (event) => this.handle(event));
  }

  get coreState(): State {
    return states[wasm().tickflock_get_state(this.core.handle)];
  }

  /** What the core says of the session is of one that the client has already left behind. */
  get overruled(): boolean {
    return this.overrulings !== 0;
  }

  /**
   * A handler may close the client or join anew, but the core cannot do that in the middle of a packet. So the client
   * shows the result at once, and this ignores what the core says of the session until that has caught up.
   */
  overrule(call: () => void): void {
    this.overrulings++;
    this.core.whenIdle(() => {
      try {
        call();
      } finally {
        this.overrulings--;
      }
    });
  }

  setState(state: State): void {
    if (state === this.client.state) return;
    this.client.state = state;
    if (state === "closed") clearInterval(this.timer);
    this.client.emit("state", state);
  }

  startUpdating(): void {
    this.timer = setInterval(() => this.update(), updateIntervalMs);
    this.updateSoon();
  }

  /** After the caller returns, so that its commands share packets and none leaves while one is half applied. */
  updateSoon(): void {
    if (this.updateQueued) return;
    this.updateQueued = true;
    queueMicrotask(() => {
      this.updateQueued = false;
      this.update();
    });
  }

  /** The update comes first, so that an input which is due is sampled, sent and predicted in this very frame. */
  draw(now: number): void {
    this.update(now);
    this.core.whenIdle(() => check(wasm().tickflock_draw(this.core.handle, coreTime(now))));
  }

  private update(now?: number): void {
    this.core.whenIdle(() => {
      check(wasm().tickflock_update(this.core.handle, coreTime(now)));
      if (!this.hasHungUp || this.client.state === "closed") return;
      this.hasHungUp = false;
      if (!this.overruled) this.takeGoodbye();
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
      this.announceWelcome();
    });
    // A hidden tab's timers may run once a minute, but its messages still come.
    this.update();
  }

  private handle(event: Pointer): void {
    const { replica } = this.client;
    const kind = kindOf(event);
    const schema = this.coreSchema;
    if (kind !== on.applied) this.announceWelcome();
    if (kind === on.change && schema) replica.changed(rowOf(event), componentsOf(event), schema);
    else if (kind === on.add && schema) replica.added(idOf(event), rowOf(event), schema);
    else if (kind === on.remove) replica.removed(idOf(event));
    else if (kind === on.welcome) this.takeWelcome();
    else if (!this.overruled) this.handleSession(kind, event);
  }

  private handleSession(kind: number, event: Pointer): void {
    if (kind === on.state) this.takeState();
    else if (kind === on.applied) this.client.emit("applied", commandOf(event));
    else if (kind === on.refusal) this.client.emit("refusal", commandOf(event), readText(valuesOf(event)));
    else if (kind === on.announcement) this.client.emit("announcement", readText(valuesOf(event)));
    else if (kind === on.event) this.takeEvent(typeOf(event), valuesOf(event));
  }

  private takeState(): void {
    const state = this.coreState;
    if (state === "resuming" || state === "closed") this.takeGoodbye();
    // The core may not have heard yet that a handler has left.
    if (this.client.state !== "leaving" || state === "closed") this.setState(state);
  }

  private takeGoodbye(): void {
    const pointer = wasm().tickflock_get_goodbye(this.core.handle);
    if (pointer === 0) return;
    const goodbye = readGoodbye(pointer);
    const { error } = this.line;
    const isExplained = goodbye.reason === "Unreachable" && error !== undefined;
    this.client.goodbye = isExplained
      ? { ...goodbye, text: `cannot connect to ${this.settings.url.href}: ${error}` }
      : goodbye;
  }

  private takeWelcome(): void {
    const { game, welcome } = readWelcome(wasm().tickflock_get_welcome(this.core.handle));
    const schema =
      this.joined?.welcome.epoch === welcome.epoch ? this.joined.schema : new Schema(game, this.core.handle);
    this.coreSchema = schema;
    if (this.overruled) return;
    this.joined = { welcome, schema };
    this.welcomeDue = true;
  }

  private announceWelcome(): void {
    const { joined, welcomeDue } = this;
    this.welcomeDue = false;
    if (!welcomeDue || !joined || this.overruled) return;
    if (this.client.state !== "leaving") this.setState("playing");
    this.client.emit("welcome", joined.welcome, joined.schema);
  }

  private takeEvent(number: number, values: Pointer): void {
    const type = this.coreSchema?.types[number];
    if (!type) return;
    const fields = nest(type, (field) => readValue(field, values + (field.index - type.fields[0].index) * valueBytes));
    this.client.emit("event", type.name, fields);
  }
}
