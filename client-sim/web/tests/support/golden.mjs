// Plays the golden session to a client, through a socket that goes nowhere.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "./clients.mjs";
import { root } from "./programs.mjs";

export const steps = JSON.parse(readFileSync(join(root, "tests", "golden", "session.json"), "utf8"));

export const fromHex = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));

export async function goldenClient(scope) {
  const listeners = {};
  const sent = [];
  class Socket {
    readyState = 1;
    bufferedAmount = 0;
    addEventListener = (type, listener) => (listeners[type] = listener);
    send = (packet) => sent.push(packet);
    close = () => (this.readyState = 3);
  }
  const client = connect(scope, { port: 1 }, { WebSocket: Socket });
  await null; // it dials in a microtask
  listeners.open();
  const deliver = (data) => listeners.message({ data });
  let next = 0;
  return {
    client,
    sent,
    deliver,
    /** Delivers the steps that remain, up to and including this one. */
    playTo(last) {
      for (; next <= last; next++) steps[next].to_client.forEach((hex) => deliver(fromHex(hex).buffer));
    },
  };
}
