// The first five minutes: tickflock-new, ./dev run, a browser, and edits meanwhile. Each step builds on the one before.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launch, open, waitForText } from "./support/browser.mjs";
import { call, tsc } from "./support/installed.mjs";
import { NewGame, freePort, playing } from "./support/new-game.mjs";
import { temporaryFolder } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

/** The browser draws in software, on the cores that also compile. */
const small = { viewport: { width: 200, height: 200 } };

/** What the page draws, or nothing while it is loading or joining. */
function look(page) {
  const read = () => {
    const { replica, welcome, state } = window.client;
    const players = [...replica].filter((entity) => entity.has("Score"));
    const own = players.find((entity) => entity.get("Owner").player === welcome.player);
    if (state !== "playing" || !own || window.client.whyNotPredicting()) return undefined;
    const coins = [...replica].filter((entity) => entity.has("Coin")).length;
    return { player: welcome.player, players: players.length, coins, score: own.get("Score"), ...own.get("Position") };
  };
  return page.evaluate(read).catch(() => undefined);
}

function seen(page, condition) {
  return until(async () => {
    const sight = await look(page);
    return sight && condition(sight) ? sight : undefined;
  });
}

/**
 * Holds a key until the player is at this edge of the field, in the page and on the server. The page alone is not enough:
 * it draws a prediction, and the inputs behind that are lost if they come late or the page is reloaded.
 */
async function runToEdge(game, page, key, edge) {
  await page.keyboard.down(key);
  const { player } = await seen(page, ({ x }) => x === edge);
  const search = `Owner.player = ${player} and Position.x = ${edge}`;
  await until(async () => (await game.api(`entities?${new URLSearchParams({ search })}`)).entities.length === 1);
  await page.keyboard.up(key);
}

test("a new game", async (t) => {
  let game;
  t.after(() => game?.stop());
  game = new NewGame(temporaryFolder(t), "Coin Rush");
  const port = await freePort();
  await game.run(port, playing);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await open(t, browser, `http://127.0.0.1:${port}/`, { device: small });
  const { player } = await seen(page, ({ players }) => players === 4);

  await t.test("is predicted in the browser, among its bots", async () => {
    await runToEdge(game, page, "d", 12);
    assert.deepEqual(page.errors, []);
  });

  await t.test("is the same player after a reload, and says when its room is paused", async () => {
    await page.reload();
    assert.equal((await seen(page, ({ x }) => x === 12)).player, player);
    await game.api("pause", { method: "POST" });
    await waitForText(page, "body", /The room is paused/);
    await game.api("resume", { method: "POST" });
  });

  await t.test("gets an edited rule on the server and in the open page, as the same player", async () => {
    await game.edit("src/shared.cpp", ".side / 2", ".side / 4", playing);
    assert.equal((await seen(page, ({ x, players }) => x === 6 && players === 4)).player, player);
    // With its old rule, the page would predict its way past the new edge.
    await runToEdge(game, page, "a", -6);
    await page.keyboard.down("a");
    for (let frame = 0; frame < 20; frame++) assert.ok((await look(page)).x >= -6);
    await page.keyboard.up("a");
  });

  await t.test("plays on through a compile error", async () => {
    await game.edit("src/rules.cpp", "coin_count = 12", "coin_count = oops", /oops[^]*old server is still running/);
    await runToEdge(game, page, "d", 6);
    assert.equal(await page.evaluate(() => window.client.stats.resumes), 0);
    await game.edit("src/rules.cpp", "oops", "40", playing);
    assert.equal((await seen(page, ({ coins }) => coins === 40)).player, player);
  });

  await t.test("serves a new file of its page, and builds what is saved during a build", async () => {
    writeFileSync(join(game.folder, "page/level.txt"), "one");
    await game.edit("src/main.cpp", "Run for", "First", /Generating game_page/);
    await game.edit("src/main.cpp", "First", "Second", /(dev: playing at[^]*){2}/);
    assert.match(call(game.folder, "build/running/server", "--help"), /Second the coins/);
    assert.equal(await (await fetch(`http://127.0.0.1:${port}/level.txt`)).text(), "one");
  });

  await t.test("keeps its world when the schema grows", async () => {
    await game.edit("coin_rush.fbs", "coins: uint;", "coins: uint; lives: ubyte = 3;", playing);
    assert.equal((await seen(page, ({ score, x }) => score.lives === 3 && x === 6)).player, player);
  });

  await t.test("comes back by itself when a system that threw has been mended", async () => {
    const [right, wrong] = ["players_) collect(player);", "coins_) collect(player), (void)player.get<Score>();"];
    await game.edit("src/rules.cpp", right, wrong, /cannot get Score/);
    await page.waitForFunction(() => window.client?.goodbye?.reason === "RoomFailed");
    await game.edit("src/rules.cpp", wrong, right.replace(";", "; // mended"), playing);
    await seen(page, ({ coins }) => coins === 40);
  });

  await t.test("keeps its old server when the save no longer fits", async () => {
    const { player } = await seen(page, () => true);
    await game.edit("coin_rush.fbs", " lives: ubyte = 3;", "", /Score\.lives[^]*the old one is back/);
    assert.equal((await seen(page, ({ score }) => score.lives === 3)).player, player);
  });

  await t.test("stops all that it started, passes its test and has a page whose types check", async () => {
    assert.equal(await game.stop(), 0);
    await assert.rejects(fetch(`http://127.0.0.1:${port}/`));
    assert.match(call(game.folder, "./dev", "test"), /100% tests passed/);
    call(game.folder, tsc, "--project", "page");
  });
});
