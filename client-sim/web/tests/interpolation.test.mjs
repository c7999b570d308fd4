import assert from "node:assert/strict";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { Interpolator } from "../dist/tickflock.mjs";
import { goldenClient } from "./support/golden.mjs";

// The library does not export its clock.
const clockModule = buildSync({ entryPoints: ["lib/server-clock.ts"], write: false, format: "esm" }).outputFiles[0];
const { ServerClock } = await import(`data:text/javascript,${encodeURIComponent(clockModule.text)}`);

const tickMs = 1000 / 30;

/** The golden session up to a step, and a function that gives an entity's values so many ticks before it. */
async function after(t, step, fields, isWanted) {
  const { client, playTo } = await goldenClient(t);
  const motion = new Interpolator(client, fields);
  playTo(step);
  return (ticksAgo) =>
    [...motion.sampleAt(client.replica.tick - ticksAgo)].find(({ entity }) => isWanted(entity))?.values.slice();
}

const counted = (value) => (entity) => entity.get("Count")?.value === value;

/** How far behind the server's true time it draws, in milliseconds, at each tick. */
function delays(latencyAt, ticks, clockMs = 0) {
  const clock = new ServerClock(30);
  const arrivals = Array.from({ length: ticks }, (_, tick) => ({ tick, at: tick * tickMs + latencyAt(tick) }));
  return arrivals.map(({ at }, tick) => {
    clock.observe(tick - 1, clockMs + at);
    return tick * tickMs - clock.tickToDraw(clockMs + tick * tickMs) * tickMs;
  });
}

test("values pass evenly from one tick to the next, and stop at the newest", async (t) => {
  const at = await after(t, 5, ["At.x", "At.y"], counted(-4000));
  assert.deepEqual(
    [2, 1.5, 1, 0.25, 0, -10].map((ago) => at(ago)[0]),
    [4, 4.0625, 4.125, 4.21875, 4.25, 4.25],
  );
  assert.equal(at(0.5)[1], -3.5);
});

test("an entity that was at rest sets off in the last tick, and does not slide over its rest", async (t) => {
  const at = await after(t, 9, ["At.x"], counted(-4000));
  assert.deepEqual(
    [3, 2, 1, 0.5, 0].map((ago) => at(ago)[0]),
    [4.25, 4.25, 4.25, 4, 3.75],
  );
});

test("an angle turns the short way round", async (t) => {
  const at = await after(t, 13, ["Everything.turn"], () => true);
  assert.deepEqual(
    [1, 0.5, 0].map((ago) => Math.round(at(ago)[0])),
    [271, 316, 1],
  );
});

test("a new entity is where it was made, though the time drawn is earlier", async (t) => {
  const at = await after(t, 18, ["At.x", "At.y"], (entity) => entity.has("Holder") && !entity.has("Label"));
  for (const ago of [3, 0.5, 0]) assert.deepEqual(at(ago), [3, 3]);
});

test("an entity that has left the view is no longer drawn", async (t) => {
  assert.notEqual((await after(t, 21, ["At.x"], counted(-4000)))(0), undefined);
  assert.equal((await after(t, 25, ["At.x"], counted(-4000)))(0), undefined);
});

test("the delay covers a steady link with little to spare", () => {
  assert.ok(Math.abs(delays(() => 20, 100).at(-1) - (20 + tickMs + 4)) < 0.01);
});

test("the delay grows with jitter and shrinks after it, by at most a tenth of real time", () => {
  const all = delays((tick) => (tick >= 100 && tick < 300 && tick % 4 === 0 ? 100 : 20), 500);
  assert.ok(all[99] < 60 && all[299] > 100 + tickMs && all[499] < 60, `${all[99]} ${all[299]} ${all[499]}`);
  assert.ok(all.slice(1).every((delay, at) => Math.abs(delay - all[at]) <= tickMs / 10 + 1e-6));
});

test("after a long stall the clock jumps to the present", () => {
  const clock = new ServerClock(30);
  for (let tick = 0; tick < 50; tick++) clock.observe(tick, tick * tickMs);
  clock.tickToDraw(50 * tickMs);
  clock.observe(50, 60_000);
  assert.ok(Math.abs(clock.tickToDraw(60_000) - 50) < 1);
});

test("a clock that is an hour wrong changes nothing", () => {
  const latency = (tick) => 20 + (tick % 5) * 7;
  const wrong = delays(latency, 200, 3_600_000);
  assert.ok(delays(latency, 200).every((delay, at) => Math.abs(delay - wrong[at]) < 1e-3));
});
