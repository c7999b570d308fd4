// node bench/decode.mjs RELEASED.mjs [MOVERS]: the time to take in a tick of moving movers, beside the released library's.
// It records what a real server sends the released library, and then plays those same packets to each library in turn.
import { webcrypto } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { WebSocket } from "ws";
import { join, leftClick } from "../tests/support/clients.mjs";
import * as today from "../tests/support/library.mjs";
import { startServer } from "../tests/support/programs.mjs";
import { until } from "../tests/support/wait.mjs";

const released = await import(pathToFileURL(process.argv[2]));
const movers = Number(process.argv[3] ?? 10_000);
const ticks = 90;
const rounds = 7;
/** The most of the release's time that decoding may take. */
const target = 0.5;
const fields = ["Position.x", "Position.y", "Direction.degrees"];

/** What else the program does with each tick. One that returns a function has that timed, once a tick. */
const uses = {
  "Decoding a tick": () => {},
  "With an interpolator": (library, client) => void new library.Interpolator(client, fields),
  "With a handler of every change": (library, client) => void client.replica.on("change", () => {}),
  "Drawing a frame: interpolating, and reading two more fields": (library, client) => {
    const motion = new library.Interpolator(client, fields);
    const [sprite, owner] = ["Sprite.name", "Owner.player"].map((name) => client.schema.field(name));
    return () => {
      for (const { entity } of motion.sampleAt(client.replica.tick - 1.5))
        void (entity.value(sprite) && entity.value(owner));
    };
  },
};

/** The packets of the join, and then those of each tick. The server ticks slowly enough that none is left out. */
async function record(scope) {
  const server = await startServer(
    scope,
    "--scatter",
    movers,
    "--control",
    "shared",
    "--world-size",
    Math.sqrt(movers) * 2.56,
    "--seed",
    1,
    "--max-bytes-per-second",
    1e9,
  );
  const packets = [];
  class Tapped extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => packets.push(data));
    }
  }
  const client = new released.Client(`ws://127.0.0.1:${server.port}`, { WebSocket: Tapped, crypto: webcrypto });
  scope.after(() => client.close());
  const driver = await join(scope, server, { view: { minX: 9999, minY: 9999, maxX: 9999, maxY: 9999 } });
  await until(() => client.replica.size === movers);
  leftClick(driver, 9999, 9999);
  await sleep(4000); // for the budget to grow
  const start = packets.length;
  const updates = { count: 0 };
  client.replica.on("change", () => updates.count++);
  await until(() => updates.count >= movers * ticks);
  return { before: packets.slice(0, start), measured: packets.slice(start), ticks: updates.count / movers };
}

/** Milliseconds for each tick's worth of updates, and what the replica ends as. */
async function play(library, use, recording) {
  const listeners = {};
  class Socket {
    readyState = 1;
    bufferedAmount = 0;
    addEventListener = (type, listener) => (listeners[type] = listener);
    send() {}
    close() {}
  }
  const client = new library.Client("ws://127.0.0.1:1", { WebSocket: Socket, crypto: webcrypto });
  await null; // it dials in a microtask
  listeners.open();
  for (const data of recording.before) listeners.message({ data });
  const drawFrame = use(library, client);
  const packetsPerTick = Math.round(recording.measured.length / recording.ticks);
  let framesMs = 0;
  const start = performance.now();
  recording.measured.forEach((data, at) => {
    listeners.message({ data });
    if (!drawFrame || at % packetsPerTick !== 0) return;
    framesMs -= performance.now();
    drawFrame();
    framesMs += performance.now();
  });
  const milliseconds = (drawFrame ? framesMs : performance.now() - start) / recording.ticks;
  const sum = [...client.replica].reduce((total, mover) => total + mover.get("Position").x, 0);
  const result = `${client.state}, ${client.replica.size} movers, ${sum}`;
  client.close();
  return { milliseconds, result };
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

const endings = [];
let recording;
try {
  recording = await record({ after: (ending) => endings.unshift(ending) });
} finally {
  for (const ending of endings) await ending();
}
console.log(`| ${movers} movers, Node ${process.versions.node} | Release, ms | Today, ms | Ratio |\n|---|--:|--:|--:|`);
for (const [name, use] of Object.entries(uses)) {
  const [old, own] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const [theirs, ours] = [await play(released, use, recording), await play(today, use, recording)];
    if (theirs.result !== ours.result) throw new Error(`the replicas differ: ${theirs.result} against ${ours.result}`);
    old.push(theirs.milliseconds);
    own.push(ours.milliseconds);
  }
  const ratio = median(own) / median(old);
  console.log(`| ${name} | ${median(old).toFixed(2)} | ${median(own).toFixed(2)} | ${ratio.toFixed(2)} |`);
  if (use === uses["Decoding a tick"] && ratio > target) process.exitCode = 1;
}
