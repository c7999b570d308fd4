import { webcrypto } from "node:crypto";
import { WebSocket } from "ws";
import { Client } from "./library.mjs";

/** What a browser has, and Node 20 lacks. */
export const platform = { WebSocket, crypto: webcrypto };

export function connect(scope, { port }, options = {}) {
  const client = new Client(`ws://127.0.0.1:${port}/ws`, { ...platform, ...options });
  scope.after(() => client.close());
  return client;
}

export async function join(scope, server, options) {
  const client = connect(scope, server, options);
  await client.ready();
  return client;
}

export const rightClick = (client, x, y) => client.send({ RightMouse: {}, MouseDown: { x, y } });
export const leftClick = (client, x, y) => client.send({ LeftMouse: {}, MouseDown: { x, y } });

/** A list that grows by what `pick` makes of each such event. */
export function record(emitter, name, pick = (first) => first) {
  const seen = [];
  emitter.on(name, (...values) => seen.push(pick(...values)));
  return seen;
}
