import assert from "node:assert/strict";
import { test } from "node:test";
import { Interpolator } from "./support/library.mjs";
import { goldenClient } from "./support/golden.mjs";

/** The golden session up to a step, and a function that gives an entity's values so many ticks before it. */
async function after(t, step, fields, isWanted) {
  const { client, playTo } = await goldenClient(t);
  const motion = new Interpolator(client, fields);
  playTo(step);
  return (ticksAgo) =>
    [...motion.sampleAt(client.replica.tick - ticksAgo)].find(({ entity }) => isWanted(entity))?.values.slice();
}

const counted = (value) => (entity) => entity.get("Count")?.value === value;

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
