// Starts the server and the clients as two processes and prints one JSON line. See README.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { TICK_RATE, WORKLOADS, sleep } from "./common.mjs";

const text = { type: "string" };
const { values: args } = parseArgs({
  options: {
    workload: text,
    seconds: text,
    warmup: text,
    clients: text,
    movers: text,
    fields: text,
    seed: text,
    stall: text,
    reconnect: { type: "boolean" },
  },
});
function fail(message) {
  console.error(message);
  process.exit(2);
}
function number(name, fallback, min, max) {
  const value = Number(args[name] ?? fallback);
  return Number.isInteger(value) && value >= min && value <= max
    ? value
    : fail(`--${name}: a whole number from ${min} to ${max}`);
}
const base = WORKLOADS[args.workload] ?? fail(`--workload: one of ${Object.keys(WORKLOADS).join(", ")}`);
const w = {
  ...base,
  clients: number("clients", base.clients, 1, 2000),
  movers: number("movers", base.movers, 0, 1000),
  seed: number("seed", 1, 0, 10000),
  fields: args.fields ?? "q16",
};
if (!["q16", "f32"].includes(w.fields)) fail("--fields: q16 or f32");
const seconds = number("seconds", 10, 1, 600),
  warmup = number("warmup", 5, 3, 60),
  stall = number("stall", 0, 0, 60);
if (stall && seconds < stall + 3) fail("--seconds must be at least --stall + 3");

async function start(file) {
  const child = fork(new URL(file, import.meta.url), {
    env: { NODE_ENV: "production" },
    stdio: ["ignore", 2, 2, "ipc"],
  });
  child.on("exit", (code, signal) => fail(`${file} ended early (${signal ?? code})`));
  process.on("exit", () => child.kill("SIGKILL"));
  await once(child, "message");
  return async (name, arg) => (child.send({ name, arg }), (await once(child, "message"))[0].result);
}
setTimeout(() => fail("timed out"), (warmup + seconds + 240) * 1000);

const [server, clients] = await Promise.all([start("server.mjs"), start("clients.mjs")]);
const sessionId = await clients("join", { ...w, port: await server("listen", w) });
await server("ticks", 10); // the spawns arrive
await clients("play");
await sleep(warmup * 1000);

const [run, fault] = await Promise.all([
  server("measure", seconds),
  stall
    ? sleep(500).then(() => clients("stall", stall))
    : args.reconnect
      ? sleep(1000).then(() => clients("reconnect"))
      : undefined,
]);
const got = await clients("collect"),
  load = loadavg()[0];

await clients("stop");
await server("ticks", TICK_RATE);
await server("halt");
const idle = await server("measure", 2),
  idleGot = await clients("collect");
const check = await clients("verify", await server("expected", sessionId));

console.log(
  JSON.stringify(
    {
      peer: "colyseus",
      node: process.version,
      workload: args.workload,
      fields: w.fields,
      clients: w.clients,
      movers: w.clients * w.movers + w.scenery,
      ...run,
      holds: run.tickRate >= TICK_RATE * 0.99,
      clientsCounted: got.clients,
      bytesPerClientPerSecond: got.bytes / got.clients / run.seconds,
      bytesPerEntityUpdate: got.bytes / run.entityUpdates,
      idle: {
        bytesPerClientPerSecond: idleGot.bytes / idleGot.clients / idle.seconds,
        cpuMsPerTick: idle.cpuMsPerTick,
      },
      decoder: {
        ...check,
        entityUpdates: got.decodedUpdates,
        bytesPerEntityUpdate: got.decoderBytes / got.decodedUpdates,
      },
      fault,
      loadAverage: load,
    },
    (_, v) => (typeof v === "number" ? Math.round(v * 100) / 100 : v),
  ),
);
process.exit(check.stateMatches ? 0 : 1);
