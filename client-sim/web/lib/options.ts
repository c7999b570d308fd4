import type { AnyGame, GameTypes, Sent } from "./game-types";
import type { Socket } from "./line";
import type { Matchmaking } from "./matchmaking";
import { recall } from "./remember";

export interface Rect {
  readonly minX: number;
  readonly minY: number;
  readonly maxX: number;
  readonly maxY: number;
}

export interface ClientOptions<Game extends GameTypes = AnyGame> {
  /** By default the address's, or the token's room, or else main. */
  room?: string;
  token?: string;
  /** Has the server choose or make a room. */
  match?: Matchmaking<Game>;
  /** Fields of the game's table of join options. Those left out have their defaults. */
  joinOptions?: Sent<NonNullable<Game["joinOptions"]>>;
  /** Takes no seat, in a game that allows that. */
  spectator?: boolean;
  /** By default the whole world. */
  view?: Rect;
  /** From `exportSession()`: resumes that session instead of joining. Null, as from an empty storage, is none. */
  session?: string | null;
  /** For a page: keeps the session in sessionStorage under this key, so that a reload is the same player. */
  remember?: string;
  /** How long to keep trying after a connection is lost; 60 by default. It may be Infinity. */
  resumeSeconds?: number;
  /** Makes the replica and the events follow `draw()`, as a real-time game needs. */
  scene?: boolean;
  /** For Node before 22: the class from the package ws. */
  WebSocket?: new (url: string) => Socket;
  /** For Node 18: `webcrypto` from node:crypto. */
  crypto?: { getRandomValues(bytes: Uint8Array): Uint8Array };
}

export interface Settings
  extends Required<Pick<ClientOptions, "token" | "resumeSeconds" | "scene" | "spectator" | "WebSocket" | "crypto">>,
    Pick<ClientOptions, "match" | "joinOptions"> {
  url: URL;
  /** 0 if the address gives none. */
  port: number;
  room: string | undefined;
  session: Uint8Array;
}

export function settingsOf(address: string, options: ClientOptions): Settings {
  const platform = globalThis as Pick<ClientOptions, "WebSocket" | "crypto">;
  const { WebSocket = platform.WebSocket, crypto = platform.crypto, room, resumeSeconds = 60 } = options;
  const url = webSocketUrl(address);
  if (!WebSocket) throw new TypeError("there is no WebSocket here: pass the one from the package ws as an option");
  if (!crypto) throw new TypeError("there is no crypto here: pass webcrypto from node:crypto as an option");
  const session = fromBase64(options.session ?? (options.remember ? recall(options.remember) : null) ?? "");
  return {
    url,
    port: portOf(String(address)),
    room,
    token: options.token ?? "",
    session,
    resumeSeconds,
    scene: options.scene === true,
    match: options.match,
    joinOptions: options.joinOptions,
    spectator: options.spectator === true,
    WebSocket,
    crypto,
  };
}

function webSocketUrl(address: string): URL {
  try {
    const url = new URL(address);
    if ((url.protocol === "ws:" || url.protocol === "wss:") && url.port !== "0") return url;
  } catch {
    // The error below says more than the browser's.
  }
  throw new TypeError(`cannot connect to ${address}: use ws://HOST:PORT[/ROOM] or wss://`);
}

/** A URL hides the port 80 of ws:// and the 443 of wss://, so the address is read as both. */
function portOf(address: string): number {
  const [plain, secure] = ["ws:", "wss:"].map((scheme) => new URL(address.replace(/wss?:/i, scheme)).port);
  return Number(plain || secure);
}

function fromBase64(text: string): Uint8Array {
  try {
    return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  } catch {
    throw new RangeError("cannot resume: the exported session is damaged, or is not one");
  }
}
