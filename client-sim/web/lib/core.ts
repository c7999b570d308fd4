import { on } from "./events";
import type { Settings } from "./options";
import type { Line } from "./line";
import { matchNumber, writePairs } from "./matchmaking";
import { Arena, Reader, Writer } from "./structs";
import { type Host, type Pointer, check, onBehalfOf, wasm } from "./wasm";

const allKinds = 511;
/** sizeof(tickflock_options), and where its member `scene` is. */
const optionsBytes = 112;
const sceneOffset = 48;

/** A client that is not closed is kept alive by its timer, so only closed ones are ever collected. */
const collected = new FinalizationRegistry<Pointer>((handle) => wasm().tickflock_destroy(handle));

/** One tickflock_client. Its memory is freed when nothing refers to this any more. */
export class Core {
  readonly handle: Pointer;

  private readonly host: Host;
  private readonly postponed: (() => void)[] = [];
  private depth = 0;

  constructor(settings: Settings, line: Line, handle: (event: Pointer) => void) {
    this.host = {
      dial: (connection, port, target) => line.dial(connection, port, target),
      socketState: () => line.state,
      send: (packet) => line.send(packet),
      hangUp: () => line.hangUp(),
      handle,
      fillRandom: (bytes) => settings.crypto.getRandomValues(bytes),
    };
    this.handle = this.call(() => Arena.with((arena) => connect(settings, arena)));
    collected.register(this, this.handle);
    wasm().web_listen(this.handle, allKinds - on.change);
  }

  /** Changes cost nothing in JavaScript until someone listens for them. */
  reportChanges(): void {
    wasm().web_listen(this.handle, allKinds);
  }

  /** For a call that may use the socket or run the handler. */
  call<T>(call: () => T): T {
    this.depth++;
    try {
      return onBehalfOf(this.host, call);
    } finally {
      const next = --this.depth === 0 ? this.postponed.shift() : undefined;
      if (next) this.call(next);
    }
  }

  /** Likewise for one that the core does not take from a handler. There it waits until the core has returned. */
  whenIdle(call: () => void): void {
    if (this.depth === 0) this.call(call);
    else this.postponed.push(call);
  }
}

function connect(settings: Settings, arena: Arena): Pointer {
  const { url, port, room, token, session, resumeSeconds, scene, match, joinOptions, spectator } = settings;
  const options = arena.bytes(new Uint8Array(optionsBytes));
  new Writer(options)
    .uint32(optionsBytes)
    .uint32(typeof room !== "string" ? 0 : arena.text(room))
    .uint32(arena.text(token))
    .uint32(arena.bytes(session))
    .uint32(session.length)
    .double(Number.isNaN(resumeSeconds) ? Infinity : Math.max(resumeSeconds, Number.MIN_VALUE)); // the core takes 0 for its default
  new Writer(options + sceneOffset)
    .uint32(Number(scene))
    .uint32(matchNumber(match))
    .uint32(writePairs(match?.options, arena))
    .uint32(writePairs(joinOptions, arena))
    .uint32(arena.text(match?.party?.name ?? ""))
    .uint32(match?.party?.size ?? 1)
    .uint32(Number(spectator));
  const [scheme, host, path, query] = [url.protocol.slice(0, -1), url.hostname, url.pathname, url.search.slice(1)].map(
    (part) => arena.text(part),
  );
  const result = arena.block(4);
  check(wasm().web_connect(scheme, host, port, path, query, options, result));
  return new Reader(result).uint32();
}
