// The inspector's search, and its tables of time, bytes and clients.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, waitForText } from "./support/browser.mjs";
import { join, rightClick } from "./support/clients.mjs";
import { openInspector, rowsOf, search } from "./support/inspector.mjs";
import { startGame, startServer, temporaryFolder } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

/** Its rows' first figures by their names, and the sum of those that are not indented, once it has all of these. */
async function figuresOf(page, table, ...names) {
  const rows = await until(async () => {
    const rows = await rowsOf(page, table);
    return names.every((name) => rows.some(({ cells }) => cells[0] === name && Number(cells[1]) > 0)) && rows;
  });
  const [whole, ...parts] = rows.filter(({ depth }) => depth === 0).map(({ cells }) => Number(cells[1]));
  return { whole, sum: parts.reduce((sum, part) => sum + part) };
}

test("a search finds the right entities, or says what is wrong with it", async (t) => {
  const server = await startServer(t, "--world-size", 1024);
  const [first, second] = [await join(t, server), await join(t, server)];
  for (const x of [-200, 99, 100]) rightClick(first, x, 0);
  for (const x of [101, 300]) rightClick(second, x, 0);
  await until(async () => (await server.entities()).length === 5);
  const page = await openInspector(t, browser, server);
  const counts = {
    "Position.x>100": 2,
    'Sprite.name="Sprite"': 5,
    "Owner.player = 2": 2,
    "Position.x <= 100 and Owner": 3,
  };
  for (const [text, count] of Object.entries(counts)) {
    await search(page, text);
    await waitForText(page, "#found", new RegExp(`^${count} found among all 5`));
  }
  const problems = {
    Positon: /did you mean Position\?/,
    "Position.z > 1": /Position has no field z; it has x, y/,
    "Owner.player = ada": /is a number/,
  };
  for (const [text, problem] of Object.entries(problems)) {
    await search(page, text);
    await waitForText(page, "#search-problem", problem);
  }
});

test("a search knows an enum's values", async (t) => {
  const server = await startGame(t, "arena-server", "--database", ":memory:");
  for (let player = 0; player < 3; player++) await join(t, server);
  const page = await openInspector(t, browser, server);
  await search(page, "Team.side = Blue");
  await waitForText(page, "#found", /^1 found/);
  await search(page, "Team.side = Green");
  await waitForText(page, "#search-problem", /is one of .*Red, Blue/);
});

test("More misses nothing when entities that it has listed are destroyed", async (t) => {
  const server = await startServer(t);
  const [leaver, stayer] = [await join(t, server), await join(t, server)];
  for (let mover = 0; mover < 40; mover++) rightClick(leaver, 0, 0);
  await until(async () => (await server.entities()).length === 40);
  for (let mover = 0; mover < 60; mover++) rightClick(stayer, 0, 0);
  await until(async () => (await server.entities()).length === 100);
  const page = await openInspector(t, browser, server);
  await leaver.leave();
  await until(async () => (await server.entities()).length === 60);
  await page.click("#more");
  await waitForText(page, "#found", /^100 found/);
  const shown = await page.$$eval("#results b", (ids) => ids.map((id) => Number(id.textContent)));
  assert.deepEqual(
    shown.slice(40),
    (await server.entities()).map(({ id }) => id),
  );
});

test("the time and the bytes add up, with the engine's parts and each component", async (t) => {
  const server = await startServer(t, "--record", `${temporaryFolder(t)}/file`);
  server.startBots("--bots", 5, "--movers", 40, "--seconds", 200);
  const page = await openInspector(t, browser, server);
  const parts = ["Receiving", "Saving and recording", "Encoding", "Sending", "MoveSystem"];
  const time = await figuresOf(page, "#systems", ...parts);
  assert.ok(Math.abs(time.sum - time.whole) < 1, JSON.stringify(time));
  const bytes = await figuresOf(page, "#bytes", "Position", "Direction", "Headers and repeats");
  assert.ok(Math.abs(bytes.sum - bytes.whole) < 1, JSON.stringify(bytes));
  assert.deepEqual(page.errors, []);
});

test("the bytes of an event are counted under its name", async (t) => {
  const server = await startGame(t, "arena-server", "--database", ":memory:");
  server.start("arena-bots", "--bots", 4, "--seconds", 200);
  const page = await openInspector(t, browser, server);
  await figuresOf(page, "#bytes", "Shot", "Events");
  await page.click("#clients button[data-player='1']");
  await waitForText(page, "#bytes-title", /^Bytes to player 1$/i);
  await waitForText(page, "#events", /Shot\s+[\d,]+\s+\{"/);
});

test("the worst of 300 clients comes first, and is marked", async (t) => {
  const server = await startServer(t);
  server.startBots("--bots", 299, "--movers", 0, "--verify", 0, "--seconds", 200);
  await until(async () => (await server.api("main/clients")).total === 299);
  server.startBots("--bots", 1, "--movers", 1, "--latency", 250, "--seconds", 200);
  const page = await openInspector(t, browser, server);
  await waitForText(page, "#clients tbody tr", /^300\s+high ping/);
  await waitForText(page, "#client-range", /^1 to 50 of 300, of whom \d+ (is|are) in trouble/);
  await page.click("#clients button[data-sort=player]");
  await waitForText(page, "#clients tbody tr", /^1\s/);
});

test("the graph of ticks gives the value under the pointer", async (t) => {
  const server = await startServer(t);
  const page = await openInspector(t, browser, server);
  await page.click("#pause");
  await waitForText(page, "#state", /Paused/);
  const { tick, tick_ms } = await server.api("main");
  const { width } = await page.locator("#graph").boundingBox();
  await page.hover("#graph", { position: { x: width - 1, y: 40 } });
  await waitForText(
    page,
    "#graph-value",
    new RegExp(`^Tick ${tick}, 0.0 s ago: ${Number(tick_ms.at(-1).toPrecision(3))} ms$`),
  );
});
