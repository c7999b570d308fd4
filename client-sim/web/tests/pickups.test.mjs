// The same library plays a second game, of which it knows nothing.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { join, record } from "./support/clients.mjs";
import { startGame, temporaryFolder } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const having = (client, name) => [...client.replica].filter((entity) => entity.has(name));
const avatar = (client, { welcome }) =>
  having(client, "Player").find((entity) => entity.get("Player").id === welcome.player);

test("names, owner-only values, vanishing pickups and the winning event all arrive", async (t) => {
  const server = await startGame(t, "pickups-server", "--world-size", 1, "--pickups", 1, "--goal", 1);
  const [ada, other] = [await join(t, server), await join(t, server)];
  const [events, removed] = [
    record(other, "event", (...event) => event),
    record(other.replica, "remove", ({ id }) => id),
  ];
  const pickup = await until(() => having(other, "Pickup")[0]);
  const { id } = pickup;
  assert.match(pickup.get("Pickup").kind, /^(Coin|Gem|Star)$/);

  ada.send({ Rename: { text: "<Ada> \u00e9" } });
  ada.send({ Steer: { x: 1 } });
  await until(() => events.length > 0 && removed.length > 0 && avatar(ada, ada));
  assert.deepEqual(events[0], ["RoundWon", { round: 1, winner: avatar(other, ada).id, name: "<Ada> \u00e9" }]);
  assert.equal(removed[0], id);
  assert.deepEqual([avatar(ada, ada).has("Lucky"), avatar(other, ada).has("Lucky")], [true, false]);
  await until(() => having(other, "Round")[0].get("Round").number >= 3);
});

test("the client resumes by itself when its server has restarted", async (t) => {
  let server;
  t.after(() => server.stop("SIGKILL"));
  const flags = ["--data-dir", temporaryFolder(t), "--save-seconds", 3600];
  server = await startGame(t, "pickups-server", ...flags);
  const client = await join(t, server);
  const name = () => avatar(client, client)?.get("Name").text;
  const restart = async (signal, meanwhile) => {
    const { resumes } = client.stats;
    await server.stop(signal);
    meanwhile?.();
    server = await startGame(t, "pickups-server", ...flags, "--port", server.port);
    await until(() => client.stats.resumes > resumes);
  };

  client.send({ Rename: { text: "saved" } });
  await until(() => name() === "saved");
  await restart("SIGTERM");
  await until(() => name() === "saved" && having(client, "Pickup").length === 30);
  assert.equal(client.lostCommands, 0);

  const save = `${flags[1]}/main.save`;
  const backup = readFileSync(save);
  client.send({ Rename: { text: "confirmed" } });
  await until(() => name() === "confirmed");
  await restart("SIGKILL");
  await until(() => name() === "confirmed");
  assert.equal(client.lostCommands, 0);

  await restart("SIGKILL", () => writeFileSync(save, backup));
  await until(() => name() === "saved");
  assert.deepEqual([client.welcome.player, client.lostCommands], [1, 1]);
});
