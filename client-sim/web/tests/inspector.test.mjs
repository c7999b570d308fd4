// The inspector, as the server serves it.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, open, waitForText } from "./support/browser.mjs";
import { join, leftClick, rightClick } from "./support/clients.mjs";
import { startServer, startServerWithTokens, temporaryFile } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

test("it finds an entity past the first page, watches it, and pauses and steps its room", async (t) => {
  // More than one request searches.
  const server = await startServer(t, "--scatter", 25_000, "--world-size", 4096);
  const client = await join(t, server, { view: { minX: 0, minY: 0, maxX: 1, maxY: 1 } });
  rightClick(client, 0, 0);
  leftClick(client, 2000, 0);
  const page = await open(t, browser, server.adminUrl);
  await waitForText(page, "#entity-count", /^25,001$/);
  await waitForText(page, "#systems", /Movement\s+[\d.]+[^]*\sMoveSystem\s+[\d.]+/);
  await waitForText(page, "#contexts", /Game\s+25,001[^]*group[^]*collector/);
  await waitForText(page, "#clients", /\n1\s+[\d.]+ ms\s+[\d.]+%\s+[\d.]+ k?B\/s/);
  await waitForText(page, "#found", /^50 found among the first 50 of 25,001/);
  await page.click("#more");
  await waitForText(page, "#found", /^100 found/);

  await page.fill("#query", "Owner.player=1");
  await page.press("#query", "Enter");
  await waitForText(page, "#found", /^1 found among all 25,001, at tick \d+$/);
  await page.click("#results button");
  await waitForText(page, "#watch", /Move\s+x\s+2000/);

  await page.click("#pause");
  await waitForText(page, "#state", /Paused/);
  const { tick } = await server.api("main");
  const id = await page.innerText("#results b");
  const { x } = (await server.api(`main/entities/${id}`)).components.Position;
  const watchedX = async () => Number(/Position\s+x\s+(\S+)/.exec(await page.innerText("#watch"))[1]);
  await until(async () => (await watchedX()) === x);
  await page.click("#step");
  await until(async () => Math.abs((await watchedX()) - x - 4 / 30) < 1e-3);
  await waitForText(page, "#tick", new RegExp(`^${(tick + 1).toLocaleString("en-US")}$`));
  await page.click("#pause");
  await until(async () => (await server.api("main")).tick > tick + 1);

  const barPixels = () => {
    const canvas = document.getElementById("graph");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, at) => at % 4 === 1 && value > 220).length;
  };
  assert.ok((await page.evaluate(barPixels)) > 0);
  assert.deepEqual(page.errors, []);
  await client.leave();
  await waitForText(page, "#watch-note", /destroyed/);
});

test("it changes room, shows a player's name as text, and says when the server has gone", async (t) => {
  const server = await startServerWithTokens(t);
  await join(t, server, { token: server.mint("--player", "<i>ada</i>", "--room", "den") });
  const page = await open(t, browser, server.adminUrl);
  await waitForText(page, "#client-range", /Nobody/);
  await page.selectOption("#room", "den");
  await waitForText(page, "#clients", /1 <i>ada<\/i>/);
  assert.deepEqual(page.errors, []);
  await server.stop("SIGKILL");
  await waitForText(page, "#problem", /The server does not answer/);
});

test("its sign-in says where the token is, and when one is wrong", async (t) => {
  const token = "a token that only this one test ever uses";
  const server = await startServer(t, "--admin-token-always", "--admin-token-file", temporaryFile(t, "token", token));
  const page = await open(t, browser, server.adminUrl);
  const signIn = async (typed) => {
    await page.fill("#token", typed);
    await page.press("#token", "Enter");
  };
  await waitForText(page, "#token-part", /the text in the file .* --admin-token-file/);
  await signIn("a guess, with é");
  await waitForText(page, "#sign-in-problem", /That is not the admin token/);
  await signIn(` ${token} `);
  await waitForText(page, "#found", /found/);
  await page.reload();
  await waitForText(page, "#found", /found/);
  assert.ok(await page.isHidden("#sign-in"));
});

test("it asks for nothing while hidden", async (t) => {
  const server = await startServer(t);
  const before = () => {
    const { fetch } = window;
    Object.assign(window, { isHidden: true, requests: 0, fetch: (...values) => (window.requests++, fetch(...values)) });
    Object.defineProperty(document, "hidden", { get: () => window.isHidden });
  };
  const page = await open(t, browser, server.adminUrl, { before });
  await sleep(1200);
  assert.equal(await page.evaluate(() => window.requests), 0);
  await page.evaluate(() => {
    window.isHidden = false;
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await waitForText(page, "#state", /Running/);
});
