import { maxTokenBytes, roomName } from "./constants";
import type { Socket } from "./link";
import type { Rect } from "./messages";

export interface ClientOptions {
  /** By default the token's room, or else main. */
  room?: string;
  token?: string;
  /** By default the whole world. */
  view?: Rect;
  /** How long to keep trying after a connection is lost; 60 by default. It may be Infinity. */
  resumeSeconds?: number;
  /** For Node before 22: the class from the package ws. */
  WebSocket?: new (url: string) => Socket;
  /** For Node 18: `webcrypto` from node:crypto. */
  crypto?: { getRandomValues(bytes: Uint8Array): Uint8Array };
}

export type Settings = Required<Omit<ClientOptions, "view">>;

export function settingsOf(url: string, options: ClientOptions): Settings {
  const platform = globalThis as Pick<ClientOptions, "WebSocket" | "crypto">;
  const { room = "", token = "", resumeSeconds = 60 } = options;
  const { WebSocket = platform.WebSocket, crypto = platform.crypto } = options;
  if (!/^wss?:\/\//.test(url)) throw new TypeError(`cannot connect to ${url}: use ws://HOST:PORT/ws or wss://`);
  if (!WebSocket) throw new TypeError("there is no WebSocket here: pass the one from the package ws as an option");
  if (!crypto) throw new TypeError("there is no crypto here: pass webcrypto from node:crypto as an option");
  if (room !== "" && !roomName.test(room)) throw new RangeError("a room's name is 1 to 32 letters, digits, - and _");
  const tokenBytes = new TextEncoder().encode(token).length;
  if (tokenBytes > maxTokenBytes) {
    throw new RangeError(`the token has ${tokenBytes} bytes, and at most ${maxTokenBytes} fit a join`);
  }
  return { room, token, resumeSeconds, WebSocket, crypto };
}

export function checkedView({ minX, minY, maxX, maxY }: Rect): Rect {
  const finite = [minX, minY, maxX, maxY].every((side) => Number.isFinite(Math.fround(side)));
  if (!finite || minX > maxX || minY > maxY) throw new RangeError("a view must be finite, with min no more than max");
  return { minX, minY, maxX, maxY };
}
