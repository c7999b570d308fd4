import { type Components, sendCommand, setInputs } from "./commands";
import type { Core } from "./core";
import { Driver, driver } from "./driver";
import { Emitter } from "./emitter";
import type { AnyGame, GameEvent, GameTypes, Sent } from "./game-types";
import type { Goodbye } from "./goodbye";
import { type LinkConditions, SimulatedLink } from "./link";
import { type ClientOptions, type Rect, settingsOf } from "./options";
import { remember } from "./remember";
import { Replica } from "./replica";
import type { Schema } from "./schema";
import { type Stats, liveStats, readStats } from "./stats";
import { Arena, Reader } from "./structs";
import { bytesAt, check, coreTime, textAt, wasm } from "./wasm";
import type { Welcome } from "./welcome";

export type State = "joining" | "playing" | "resuming" | "leaving" | "closed";

export interface ClientEvents<Game extends GameTypes = AnyGame> {
  state: [state: State];
  /** On joining, on each resume and in each room that the game sends it on to, before any state. */
  welcome: [welcome: Welcome, schema: Schema];
  /** The server has applied or refused the command of this number. */
  applied: [command: number];
  refusal: [command: number, reason: string];
  event: GameEvent<Game>;
  /** The server's operator says this to everyone who is connected. */
  announcement: [text: string];
}

/** A player on a server. It connects when made, and resumes by itself. `Game` is the `Types` that its schema generates. */
export class Client<Game extends GameTypes = AnyGame> extends Emitter<ClientEvents<Game>> {
  readonly replica: Replica<Game>;
  readonly stats: Stats;
  state: State;
  /** Why the last connection ended. */
  goodbye: Goodbye | undefined;
  /** @internal */
  readonly [driver]: Driver;

  constructor(url: string, options: ClientOptions<Game> = {}) {
    super();
    const own = (this[driver] = new Driver(
      this as unknown as Client,
      settingsOf(url, options as unknown as ClientOptions),
    ));
    this.replica = new Replica(own.core);
    this.stats = liveStats(own.core);
    this.state = own.coreState;
    if (options.view) setView(own.core, options.view);
    own.startUpdating();
    if (options.remember) remember(this as unknown as Client, options.remember);
  }

  get welcome(): Welcome | undefined {
    return this[driver].joined?.welcome;
  }

  get schema(): Schema | undefined {
    return this[driver].joined?.schema;
  }

  /** Sent, and not yet applied or refused. */
  get pendingCommands(): number {
    const { core, joined, overruled } = this[driver];
    return overruled && !joined ? 0 : readStats(core).commandsPending;
  }

  /** Applied, and then undone because the server restarted from a save without them. */
  get lostCommands(): number {
    return readStats(this[driver].core).commandsLost;
  }

  /** The room runs no ticks for now, so commands wait. */
  get paused(): boolean {
    return this.state === "playing" && wasm().web_is_paused(this[driver].core.handle) !== 0;
  }

  /** Waits until it is playing. Fails with the goodbye as its cause if it closes first. */
  async ready(): Promise<void> {
    while (this.state !== "playing") {
      if (this.state === "closed") throw new Error(this.goodbye?.text, { cause: this.goodbye });
      await nextState(this);
    }
  }

  /** Queues one command, to be applied exactly once, and gives its number. */
  send(components: Components<Game>): number {
    if (!this.schema) throw new Error("cannot send a command before the server's schema has come; await ready() first");
    if (this.state === "leaving" || this.state === "closed") {
      throw new Error(`cannot send a command: the client is ${this.state}`);
    }
    const number = sendCommand(this[driver].core, this.schema, components as Record<string, object>);
    this[driver].updateSoon();
    return number;
  }

  /**
   * What the player is doing now, such as `{ Controls: { x: 1, jump: true } }`. Call it in every frame: it is sampled
   * once for each of the server's ticks. A press waits for the next sample. Before the welcome this does nothing.
   */
  setInput(tables: Sent<Game["inputs"]>): void {
    if (this.schema && !this[driver].overruled)
      setInputs(this[driver].core, this.schema, tables as Record<string, object>);
  }

  /** With the option `scene`: brings the replica to what should be drawn at `now`. Call it once a frame. */
  draw(now = performance.now()): void {
    this[driver].draw(now);
  }

  /** While it is off, a scene draws the player's own entities like all others. */
  setPrediction(on: boolean): void {
    check(wasm().tickflock_set_prediction(this[driver].core.handle, Number(on)));
  }

  /** Empty while it is predicting. */
  whyNotPredicting(): string {
    return textAt(wasm().tickflock_why_not_predicting(this[driver].core.handle));
  }

  /** Adds delay and loss from now on, in place of any that it added before. */
  simulateLink(conditions: LinkConditions): void {
    this[driver].line.link = new SimulatedLink(conditions);
  }

  setView(view: Rect): void {
    setView(this[driver].core, view);
    this[driver].updateSoon();
  }

  /** The server's time to draw at `now`, in ticks and their fractions. */
  tickToDraw(now = performance.now()): number {
    return wasm().tickflock_tick_to_draw(this[driver].core.handle, coreTime(now));
  }

  /** A text for the option `session`, with which a reloaded page or another process resumes. Keep it secret. */
  exportSession(): string {
    return Arena.with((arena) => {
      const result = arena.block(8);
      check(wasm().tickflock_export_session(this[driver].core.handle, result, result + 4));
      const from = new Reader(result);
      return btoa(Array.from(bytesAt(from.uint32(), from.uint32()), (byte) => String.fromCharCode(byte)).join(""));
    });
  }

  /** Ends the session once its commands are applied. */
  async leave(): Promise<void> {
    if (this.state === "joining" && !this[driver].line.open) this.close();
    if (this.state !== "closed" && this.state !== "leaving") {
      this[driver].core.whenIdle(() => wasm().tickflock_leave(this[driver].core.handle));
      this[driver].setState("leaving");
      this[driver].updateSoon();
    }
    while (this.state === "leaving") await nextState(this);
  }

  /** Hangs up at once. The server keeps the session until its time to resume runs out. */
  close(): void {
    if (this.state === "closed") return;
    wasm().web_stop_reading(this[driver].core.handle);
    this[driver].overrule(() => wasm().tickflock_close(this[driver].core.handle));
    this.goodbye = { reason: "Left", text: "you closed the connection", resumable: false };
    this[driver].setState("closed");
  }

  /** After it has closed: joins as a new player, with the same options and handlers. */
  joinAnew(): void {
    if (this.state !== "closed") throw new Error(`cannot join anew while ${this.state}; await leave() first`);
    this[driver].joined = undefined;
    this[driver].overrule(() => wasm().tickflock_join_anew(this[driver].core.handle));
    this[driver].startUpdating();
    this[driver].setState("joining");
  }
}

function setView(core: Core, { minX, minY, maxX, maxY }: Rect): void {
  check(wasm().tickflock_set_view(core.handle, minX, minY, maxX, maxY));
}

function nextState<Game extends GameTypes>(client: Client<Game>): Promise<void> {
  return new Promise((resolve) => {
    const stop = client.on("state", () => {
      stop();
      resolve();
    });
  });
}
