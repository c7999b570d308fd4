// Plays the mover game through the tickflock.mjs that it is given, using only what the release documents.
// Usage: node play.mjs LIBRARY URL [TOKEN]
import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { until } from "../../client-sim/web/tests/support/wait.mjs";

const [library, url, token] = process.argv.slice(2);
const { WebSocket } = createRequire(new URL("../../client-sim/web/", import.meta.url))("ws");
const { Client, Interpolator } = await import(pathToFileURL(library));

const [player, watcher] = [0, 1].map(() => new Client(url, { WebSocket, crypto: webcrypto, token }));
await Promise.all([player.ready(), watcher.ready()]);
const motion = new Interpolator(watcher, ["Position.y"]);
const refusals = [];
player.on("refusal", (command) => refusals.push(command));

player.send({ RightMouse: {}, MouseDown: { x: NaN, y: 0 } });
player.send({ RightMouse: {}, MouseDown: { x: 1.5, y: -2 } });
const mover = await until(() => [...watcher.replica].find((entity) => entity.has("Owner")));
assert.deepEqual(mover.get("Position"), { x: 1.5, y: -2 });
assert.deepEqual(mover.get("Owner"), { player: player.welcome.player });

player.send({ LeftMouse: {}, MouseDown: { x: 1.5, y: 0 } });
await until(() => mover.get("Sprite").name === "Sprite2");
assert.deepEqual(mover.get("Direction"), { degrees: 90 });
const drawn = () => [...motion.sample()].find((track) => track.entity === mover);
await until(() => drawn().values[0] === mover.get("Position").y);
assert.deepEqual(refusals, [1]);

const held = watcher.replica.size;
await player.leave();
assert.equal(player.goodbye.reason, "Left");
await until(() => watcher.replica.size === held - 1);
await watcher.leave();
console.log(`played among ${held} movers`);
