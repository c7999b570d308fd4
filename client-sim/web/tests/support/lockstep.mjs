// The arena's WebAssembly client on the fixture's virtual time. tests/bench/feel/bridge.cpp is the other end.
import { spawn } from "node:child_process";
import { webcrypto } from "node:crypto";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { bin } from "./programs.mjs";

const { Client } = await import(pathToFileURL(join(bin, "..", "examples", "arena", "page", "tickflock.mjs")));

/** Runs at random and fires all it has, the same way every time. */
export function wandering(frame) {
  const turn = Math.floor(frame / 23) ** 2;
  const aim = { aim_x: 20 * Math.sin(frame / 50), aim_y: 12 * Math.cos(frame / 31) };
  return { x: Math.cos(turn), y: Math.sin(turn), ...aim, rifle: true, rocket: true };
}

/** Calls `frame(client, number, ticksAhead)` 60 times in each virtual second. It must set the input and draw. */
export async function inLockstep({ tickRate, seconds, entities = 0 }, frame) {
  const flags = ["--bridge", tickRate, "--entities", entities].map(String);
  const bridge = spawn(join(bin, "tickflock-bench-feel"), flags, { stdio: ["pipe", "pipe", "inherit"] });
  const sent = [];
  let receive;
  class Socket {
    readyState = 1;
    bufferedAmount = 0;
    addEventListener = (type, listener) => type === "message" && (receive = listener);
    send = (packet) => sent.push(Buffer.from(packet).toString("hex"));
    close = () => {};
  }
  let now = 0;
  performance.now = () => now;
  const client = new Client("ws://127.0.0.1:1/", { scene: true, WebSocket: Socket, crypto: webcrypto });
  try {
    let number = 0;
    for await (const line of createInterface({ input: bridge.stdout })) {
      const [milliseconds, ticksAhead, ...packets] = line.split(" ");
      now = Number(milliseconds);
      if (now > seconds * 1000) return;
      for (const packet of packets) receive({ data: Uint8Array.from(Buffer.from(packet, "hex")).buffer });
      frame(client, number++, Number(ticksAhead));
      bridge.stdin.write(`${sent.splice(0).join(" ")}\n`);
    }
    throw new Error("the bridge ended early");
  } finally {
    client.close();
    bridge.kill();
    delete performance.now;
  }
}

/** What an undisturbed player's client counts in this many ticks, once it has settled. */
export async function playUndisturbed(tickRate, ticks) {
  const settlingSeconds = 3;
  let outcome;
  await inLockstep({ tickRate, seconds: settlingSeconds + ticks / tickRate }, (client, frame) => {
    if (frame === settlingSeconds * 60) client.stats.corrections = client.stats.inputsMissed = 0;
    client.setInput({ Controls: wandering(frame) });
    client.draw();
    outcome = { ...client.stats, whyNotPredicting: client.whyNotPredicting() };
  });
  return outcome;
}
