import { maxTokenBytes, roomName } from "./constants";
import type { Socket } from "./link";
import type { Rect } from "./messages";

export interface ClientOptions {
  /** By default the address's, or the token's room, or else main. */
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

export type Settings = Required<Omit<ClientOptions, "view">> & { socketUrl: string };

export function settingsOf(url: string, options: ClientOptions): Settings {
  const platform = globalThis as Pick<ClientOptions, "WebSocket" | "crypto">;
  const { WebSocket = platform.WebSocket, crypto = platform.crypto } = options;
  // The path's last part is the room, unless it is the WebSocket's own. Those before it are a proxy's.
  const parts = /^(wss?:\/\/[^/?#]+(?:\/[^?#]*?)??)(?:\/([^/?#]*))?\/?(\?[^#]*)?$/.exec(url);
  if (!parts) throw new TypeError(`cannot connect to ${url}: use ws://HOST:PORT[/ROOM] or wss://`);
  const [, base, last = "", query = ""] = parts;
  const { room = last === "ws" ? "" : last, token = "", resumeSeconds = 60 } = options;
  if (!WebSocket) throw new TypeError("there is no WebSocket here: pass the one from the package ws as an option");
  if (!crypto) throw new TypeError("there is no crypto here: pass webcrypto from node:crypto as an option");
  if (room !== "" && !roomName.test(room)) throw new RangeError("a room's name is 1 to 32 letters, digits, - and _");
  const tokenBytes = new TextEncoder().encode(token).length;
  if (tokenBytes > maxTokenBytes) {
    throw new RangeError(`the token has ${tokenBytes} bytes, and at most ${maxTokenBytes} fit a join`);
  }
  return { room, token, resumeSeconds, WebSocket, crypto, socketUrl: `${base}/ws${query}` };
}

export function checkedView({ minX, minY, maxX, maxY }: Rect): Rect {
  const finite = [minX, minY, maxX, maxY].every((side) => Number.isFinite(Math.fround(side)));
  if (!finite || minX > maxX || minY > maxY) throw new RangeError("a view must be finite, with min no more than max");
  return { minX, minY, maxX, maxY };
}
