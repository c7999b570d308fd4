// The inspector never shows as live what is not.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, textsOf, waitForText } from "./support/browser.mjs";
import { join, leftClick, rightClick } from "./support/clients.mjs";
import { isInSight, openInspector, rowsOf, scrollToEnd, waitForTick, watch } from "./support/inspector.mjs";
import { startServer, temporaryFolder } from "./support/programs.mjs";
import { startProxy } from "./support/proxy.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

const isStale = (page) => page.evaluate(() => document.body.classList.contains("stale"));
const options = (page) => page.$$eval("#room option", (all) => all.map((option) => option.textContent));

const waysToOpenAnew = {
  "the room reopens": (server) => server.post("rooms/main/close"),
  "the server restarts": (server) => server.stop("SIGKILL").then(() => server.startAgain()),
};
for (const [way, openAnew] of Object.entries(waysToOpenAnew)) {
  test(`when ${way}, the watch does not follow a stranger with the same id`, async (t) => {
    const server = await startServer(t, "--scatter", 1);
    const page = await openInspector(t, browser, server);
    await watch(page, "Sprite");
    await openAnew(server);
    await waitForText(page, "#problem", /has opened anew, so the search and the watch have been cleared/);
    await waitForText(page, "#state", /Running/);
    assert.deepEqual([await page.textContent("#watch-title"), await rowsOf(page, "#watch")], ["Watch", []]);
  });
}

test("an entity that a save restores is never called destroyed", async (t) => {
  const server = await startServer(t, "--scatter", 1, "--data-dir", temporaryFolder(t));
  const page = await openInspector(t, browser, server);
  await watch(page, "Sprite");
  const notes = await textsOf(page, "#watch-note");
  await server.stop("SIGTERM");
  await server.startAgain();
  await waitForText(page, "#problem", /has opened anew/);
  await watch(page, "Sprite");
  assert.doesNotMatch(await notes(), /destroyed/);
});

test("a server that hangs or has gone is not called running, and the warning stays in sight", async (t) => {
  const server = await startServer(t);
  const page = await openInspector(t, browser, server);
  await scrollToEnd(page);
  server.signal("SIGSTOP");
  // No request has failed yet: each still waits.
  await waitForText(page, "#problem", /The server is slow to answer\. What you see is \d+ s old/);
  assert.deepEqual([await page.isVisible("#state"), await isInSight(page, "#problem")], [false, true]);
  server.signal("SIGCONT");
  await until(async () => !(await isStale(page)));
  assert.ok(await page.isVisible("#state"));

  await server.stop("SIGKILL");
  await waitForText(page, "#problem", /The server does not answer/);
  assert.deepEqual([await isStale(page), await isInSight(page, "#problem")], [true, true]);
});

test("on a slow link, one room's figures are never under another's name", async (t) => {
  const server = await startServer(t, "--scatter", 7);
  const inDen = await join(t, server, { room: "den" });
  rightClick(inDen, 0, 0);
  const proxy = await startProxy(t, server.adminPort);
  const page = await openInspector(t, browser, { adminPort: proxy.port });
  await until(async () => (await options(page)).includes("den"));
  proxy.delayMs = 600;
  await sleep(600); // answers about main are now under way
  await page.selectOption("#room", "den");
  const counts = await textsOf(page, "#entity-count");
  assert.ok(await isStale(page));
  await waitForText(page, "#found", /^8 found/);
  assert.equal(await counts(), "–\n8");
});

test("a room that closes keeps its place in the open menu, so the highlighted one is chosen", async (t) => {
  const server = await startServer(t);
  for (const room of ["attic", "barn", "cellar"]) await server.post(`rooms/${room}/open`);
  const page = await openInspector(t, browser, server, { address: "?room=attic" });
  await until(async () => (await options(page)).length === 4);
  await page.click("#room");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await server.post("rooms/barn/close");
  await until(async () => (await options(page)).includes("barn (closed)"));
  await page.keyboard.press("Enter");
  await page.waitForURL(/room=cellar/);
});

test("after a step, the marks stay until the next, and the tick is in sight", async (t) => {
  const server = await startServer(t, "--world-size", 4096);
  const client = await join(t, server);
  rightClick(client, 0, 0);
  leftClick(client, 2000, 0);
  await until(async () => (await server.entities("Move")).length === 1);
  await server.post("rooms/main/pause");
  const { tick } = await server.api("main");
  const page = await openInspector(t, browser, server);
  await watch(page, "Sprite");
  await scrollToEnd(page);
  const marked = async () =>
    (await rowsOf(page, "#watch")).filter(({ marks }) => marks.includes("changed")).map(({ cells }) => cells[0]);
  await page.click("#step");
  await waitForTick(page, tick + 1);
  await until(async () => (await marked()).length > 0);
  await sleep(1500);
  assert.deepEqual([await marked(), await isInSight(page, "#tick")], [["x"], true]);
});
