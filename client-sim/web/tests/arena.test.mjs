// Prediction in WebAssembly.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inLockstep, playUndisturbed } from "./support/lockstep.mjs";

test("WebAssembly predicts the same bits as the server", async () => {
  const { corrections, inputsDue, whyNotPredicting } = await playUndisturbed(60, 2000);
  assert.deepEqual({ corrections, whyNotPredicting }, { corrections: 0, whyNotPredicting: "" });
  assert.ok(inputsDue > 2000);
});

test("what the client cannot predict is counted as a correction", async () => {
  let corrections;
  await inLockstep({ tickRate: 30, seconds: 5, entities: 10 }, (client) => {
    client.setInput({ Controls: {} });
    client.draw();
    ({ corrections } = client.stats);
    if (client.schema) assert.throws(() => client.setInput({ Rename: {} }), /Rename/);
    assert.throws(() => client.simulateLink({ loss: 5 }), /loss must be a number from 0 to 1, not 5/);
  });
  assert.ok(corrections > 100);
});

test("a predicted rocket learns the server's id", async () => {
  const serverIds = new Set();
  await inLockstep({ tickRate: 30, seconds: 4 }, (client, frame) => {
    client.setInput({ Controls: { aim_y: -12, rocket: frame === 180 } });
    client.draw();
    for (const rocket of [...client.replica].filter((entity) => entity.has("Rocket"))) {
      serverIds.add(rocket.serverId);
      if (rocket.serverId !== 0) assert.equal(client.replica.find(rocket.serverId), rocket);
    }
  });
  assert.deepEqual([...serverIds].map(Boolean), [false, true]);
});
