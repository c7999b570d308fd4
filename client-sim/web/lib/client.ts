import type { Components } from "./commands";
import { connectionTimeoutMs, joinIntervalMs, secretBytes } from "./constants";
import { Emitter } from "./emitter";
import { type Goodbye, ProtocolError, readGoodbye, unreachable } from "./goodbye";
import { Link } from "./link";
import { type Rect, type Welcome, joinPackets, leaveMessage, viewMessage } from "./messages";
import { type ClientOptions, type Settings, checkedView, settingsOf } from "./options";
import { Replica } from "./replica";
import type { Schema } from "./schema";
import { Session, type SessionEvents } from "./session";

const updateIntervalMs = 50;
const firstBackoffMs = 100;
const maxBackoffMs = 2000;
/** A server that was never reached and fails this often is not there. */
const maxFirstDials = 5;
const leaveTimeoutMs = 3000;

export type State = "joining" | "playing" | "resuming" | "leaving" | "closed";

export interface ClientEvents extends SessionEvents {
  state: [state: State];
}

/** A player on a server. It connects when made, and resumes by itself. */
export class Client extends Emitter<ClientEvents> {
  readonly replica = new Replica();
  readonly stats = { bytesSent: 0, bytesReceived: 0, roundTripMs: 0, resumes: 0 };
  state: State = "closed";
  /** Why the last connection ended. */
  goodbye: Goodbye | undefined;

  private readonly settings: Settings;
  private session: Session;
  private link: Link | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;
  private updateQueued = false;
  private attempt = 0;
  private failedDials = 0;
  private dialAt = 0;
  private tryingSince: number | undefined;
  private leaveBy = Infinity;
  private leaveStreamed = false;
  private view: Rect | undefined;
  private viewDue = false;

  constructor(
    private readonly url: string,
    options: ClientOptions = {},
  ) {
    super();
    this.settings = settingsOf(url, options);
    this.view = options.view && checkedView(options.view);
    this.on("welcome", () => this.welcomed());
    // A leave waits for as long as commands are being applied.
    this.on("applied", () => (this.leaveBy = performance.now() + leaveTimeoutMs));
    this.session = this.newSession();
    this.start();
  }

  get welcome(): Welcome | undefined {
    return this.session.joined?.welcome;
  }

  get schema(): Schema | undefined {
    return this.session.joined?.schema;
  }

  /** Sent, and not yet applied or refused. */
  get pendingCommands(): number {
    return this.session.commands.size;
  }

  /** Applied, and then undone because the server was killed before it had saved them. */
  get lostCommands(): number {
    return this.session.commands.lost;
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
    const number = this.session.commands.push(this.schema, components);
    this.updateSoon();
    return number;
  }

  setView(view: Rect): void {
    const checked = checkedView(view);
    if (JSON.stringify(checked) === JSON.stringify(this.view)) return;
    this.view = checked;
    this.viewDue = true;
    this.updateSoon();
  }

  /** The server's time to draw at `now`, in ticks and their fractions. */
  tickToDraw(now = performance.now()): number {
    return this.session.joined?.clock.tickToDraw(now) ?? this.replica.tick;
  }

  /** Ends the session once its commands are applied. */
  async leave(): Promise<void> {
    if (this.state === "joining" && !this.link?.open) this.close();
    if (this.state !== "closed" && this.state !== "leaving") {
      this.leaveBy = performance.now() + leaveTimeoutMs;
      this.setState("leaving");
      this.updateSoon();
    }
    while (this.state === "leaving") await this.nextState();
  }

  /** Hangs up at once. The server keeps the session until its time to resume runs out. */
  close(): void {
    if (this.state !== "closed") this.drop({ reason: "Left", text: "you closed the connection", resumable: false });
  }

  /** After it has closed: joins as a new player, with the same options and handlers. */
  joinAnew(): void {
    if (this.state !== "closed") throw new Error(`cannot join anew while ${this.state}; await leave() first`);
    this.session = this.newSession();
    this.start();
  }

  private newSession(): Session {
    return new Session(this.settings.crypto.getRandomValues(new Uint8Array(secretBytes)), this.replica, this);
  }

  private start(): void {
    this.tryingSince = undefined;
    this.failedDials = this.dialAt = 0;
    this.timer = setInterval(() => this.update(), updateIntervalMs);
    this.updateSoon();
    this.setState("joining");
  }

  private setState(state: State): void {
    if (state === this.state) return;
    this.state = state;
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
    const { link } = this;
    const now = performance.now();
    if (this.state === "closed") return;
    if (this.state === "leaving" && now > this.leaveBy) {
      this.drop({ reason: "Left", text: "you left, but the server did not confirm it", resumable: false });
    } else if (!link) {
      if (now >= this.dialAt) this.dial(now);
    } else if (now - link.heardAt > connectionTimeoutMs) {
      this.drop(unreachable("no answer"));
    } else if (link.heard) {
      this.flush(link, now);
    } else if (link.open && now - link.joinSentAt >= joinIntervalMs) {
      this.sendJoin(link, now);
    }
  }

  private dial(now: number): void {
    this.tryingSince ??= now;
    this.attempt++;
    let link: Link;
    try {
      link = this.link = new Link(new this.settings.WebSocket(this.settings.socketUrl), this.stats, now);
    } catch (error) {
      this.drop({ reason: "Unreachable", text: `cannot connect to ${this.url}: ${String(error)}`, resumable: false });
      return;
    }
    const lost = () => {
      if (this.link === link) this.drop(unreachable(link.heard ? "the connection was lost" : "no connection"));
    };
    link.socket.binaryType = "arraybuffer";
    link.socket.addEventListener("open", () => {
      link.heardAt = performance.now(); // the handshake's round trips do not count against the first packet
      this.update();
    });
    link.socket.addEventListener("error", lost);
    link.socket.addEventListener("close", lost);
    link.socket.addEventListener("message", ({ data }) => {
      if (this.link === link) this.receiveOrDrop(link, data);
    });
  }

  private drop(why: Goodbye): void {
    const { link } = this;
    this.link = this.session.decoder = undefined;
    link?.socket.close();
    const now = performance.now();
    this.goodbye = this.verdict(why, now - (this.tryingSince ??= now));
    if (!this.goodbye.resumable) {
      clearInterval(this.timer);
      this.setState("closed");
      return;
    }
    // Spread out, so that a server that comes back is not met by everyone at once.
    this.dialAt = now + Math.min(maxBackoffMs, firstBackoffMs * 2 ** this.failedDials++) * (0.5 + Math.random() / 2);
    // In a hidden tab the interval may run only once a minute, which a timer set from a socket's event is spared.
    setTimeout(() => this.update(), this.dialAt - now + 1);
    if (this.state === "playing") this.setState("resuming");
  }

  private verdict(why: Goodbye, triedMs: number): Goodbye {
    if (this.state === "leaving" && why.reason === "SessionGone") return { ...why, reason: "Left", text: "you left" };
    const givesUp = this.welcome
      ? triedMs >= this.settings.resumeSeconds * 1000
      : this.failedDials + 1 >= maxFirstDials;
    if (!why.resumable || !givesUp) return why;
    return { reason: why.reason, text: `cannot reach ${this.url}: ${why.text}`, resumable: false };
  }

  private sendJoin(link: Link, now: number): void {
    const { welcome, view, attempt } = this;
    const { secret, lastNotice } = this.session;
    const { room, token, epoch } = welcome ? { ...welcome, token: "" } : { ...this.settings, epoch: 0n };
    link.joinSentAt = now;
    link.join ??= joinPackets({ room, token, secret, resume: welcome !== undefined, view, lastNotice, attempt, epoch });
    for (const packet of link.join) link.send(packet);
  }

  private flush(link: Link, now: number): void {
    const { joined, decoder, commands } = this.session;
    const stream = link.outgoing;
    if (joined && decoder) {
      if (this.view && this.viewDue && stream.hasRoom) {
        stream.push(viewMessage(this.view));
        this.viewDue = false;
      }
      commands.fill(stream, joined.schema, joined.welcome.maxMessageBytes);
      if (this.state === "leaving" && commands.size === 0 && !this.leaveStreamed) {
        stream.push(leaveMessage());
        this.leaveStreamed = true;
      }
      stream.rewindIfStalled(now, this.stats.roundTripMs * 1.25 + 30 + 1000 / joined.welcome.tickRate);
    }
    link.flush(now);
  }

  private receiveOrDrop(link: Link, data: unknown): void {
    try {
      this.receive(link, data, performance.now());
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      if (this.link === link) this.drop({ reason: error.reason, text: error.message, resumable: false });
    }
  }

  private receive(link: Link, data: unknown, now: number): void {
    const packet = link.parse(data);
    const goodbye = packet.goodbye();
    if (goodbye) {
      this.drop(readGoodbye(goodbye));
      return;
    }
    if (!link.heard) this.stats.roundTripMs = Math.min(now - link.joinSentAt, connectionTimeoutMs);
    if (packet.roundTrip() !== 0) this.stats.roundTripMs = packet.roundTrip() - 1;
    const messages = link.receive(packet, now);
    if (!messages) return;
    for (const message of messages) {
      this.session.readMessage(message);
      if (this.link !== link) return; // a handler closed it
    }
    this.session.readState(packet, link, now);
    // A hidden tab's timers may run once a minute, but its messages still come.
    if (this.link === link) this.flush(link, now);
  }

  private welcomed(): void {
    if (this.state === "resuming") this.stats.resumes++;
    this.tryingSince = undefined;
    this.failedDials = 0;
    this.leaveStreamed = false;
    this.viewDue = true; // it may have moved since the join was sent
    if (this.state === "joining" || this.state === "resuming") this.setState("playing");
  }
}
