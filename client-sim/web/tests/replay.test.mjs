// A recording, served to the inspector and to the game's own page.
import assert from "node:assert/strict";
import { join as joinPath } from "node:path";
import { after, test } from "node:test";
import {
  faultsOfLayout,
  launch,
  onlyChromium,
  openGame,
  phone,
  phoneOnItsSide,
  waitForText,
} from "./support/browser.mjs";
import { join, rightClick } from "./support/clients.mjs";
import { openInspector, waitForTick } from "./support/inspector.mjs";
import { startReplay, startServer, temporaryFolder } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

/** A player makes three movers. Gives the file, and the ticks in which each was made. */
async function record(t) {
  const file = joinPath(temporaryFolder(t), "recording");
  const server = await startServer(t, "--record", file);
  const client = await join(t, server);
  const ticks = [];
  for (const x of [-5, 0, 5]) {
    rightClick(client, x, 0);
    await until(() => client.replica.size > ticks.length);
    const { tick } = await server.api("main");
    await until(async () => (await server.api("main")).tick > tick + 10);
    ticks.push(tick);
  }
  await server.stop("SIGTERM");
  return { file, ticks };
}

async function goTo(page, tick) {
  await page.fill("#wanted-tick", String(tick));
  await page.press("#wanted-tick", "Enter");
  await waitForTick(page, tick);
}

test("the inspector seeks both ways, steps and changes the speed, and a spectator follows", async (t) => {
  const { file, ticks } = await record(t);
  const replay = await startReplay(t, "tickflock-server", file);
  const [spectator, page] = [await openGame(t, browser, replay), await openInspector(t, browser, replay)];
  await waitForText(page, "#state", /Ended/);
  await waitForText(page, "#replay-note", /It matches the recording/);
  await waitForText(spectator, "#panel", /Recording[^]*Entities\s+3/i);

  for (const movers of [1, 3, 2]) {
    await goTo(page, ticks[movers - 1] + 1);
    await waitForText(page, "#entity-count", new RegExp(`^${movers}$`));
    await waitForText(spectator, "#entities", new RegExp(`^${movers}$`));
  }
  await waitForText(spectator, "#status", /The recording is paused/);
  await page.click("#back");
  await waitForTick(page, ticks[1]);
  await page.click("#step");
  await waitForTick(page, ticks[1] + 1);

  await page.selectOption("#speed", "4");
  await page.click("#pause");
  await waitForText(spectator, "#entities", /^3$/);
  assert.equal((await replay.api("main")).recording.speed, 4);
  assert.deepEqual([...page.errors, ...spectator.errors], []);
});

test("under other rules it stops at the tick that differs, and shows that tick's inputs", async (t) => {
  const { file } = await record(t);
  const page = await openInspector(t, browser, await startReplay(t, "tickflock-server", file, "--max-movers", 2));
  await waitForText(page, "#obstacle", /Tick \d+ differs/);
  const differing = Number(/\d+/.exec(await page.innerText("#obstacle"))[0]);
  await waitForText(page, "#state", /Ended/);
  await waitForTick(page, differing);
  await waitForText(page, "#inputs", /command\s+1\s+.*"x": 5/);
  await waitForText(page, "#entity-count", /^2$/);
});

test("a finger reaches its controls on a phone, either way up", onlyChromium, async (t) => {
  const replay = await startReplay(t, "tickflock-server", (await record(t)).file, "--max-movers", 2);
  for (const device of [phone, phoneOnItsSide]) {
    const page = await openInspector(t, browser, replay, { device });
    await waitForText(page, "#obstacle", /differs/);
    assert.deepEqual(await faultsOfLayout(page), []);
  }
});
