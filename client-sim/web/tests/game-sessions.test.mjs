// What the game's page keeps and says when it is reloaded, or when its server or its network fails.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, openGame, textsOf, waitForText } from "./support/browser.mjs";
import { startServer, startServerWithTokens, temporaryFolder } from "./support/programs.mjs";
import { startProxy } from "./support/proxy.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

const spawn = (page) => page.mouse.click(700, 200, { button: "right" });

async function playWithAMover(t, server, options) {
  const page = await openGame(t, browser, server, options);
  await spawn(page);
  await waitForText(page, "#yours", /^1$/);
  return page;
}

test("a reloaded page is the same player, even while a dead connection holds the only seat", async (t) => {
  const server = await startServer(t, "--max-room-players", 1);
  const proxy = await startProxy(t, server.port);
  const page = await playWithAMover(t, proxy);
  await page.reload();
  await waitForText(page, "#panel", /Player 1[^]*Yours\s+1/);

  proxy.strand();
  await spawn(page);
  await page.reload();
  await waitForText(page, "#panel", /Player 1[^]*Yours\s+2/);
  assert.equal((await server.api("main/clients")).total, 1);
});

test("a page that is reloaded too late says that it is a new player", async (t) => {
  const server = await startServer(t, "--resume-seconds", 0);
  const page = await playWithAMover(t, server);
  const address = page.url();
  await page.goto(`${address}icon.svg`);
  await until(async () => (await server.api("main/clients")).total === 0);
  await page.goto(address);
  await waitForText(page, "#toasts", /Your session had ended, so you have joined as a new player/);
  await waitForText(page, "#panel", /Player 2[^]*Yours\s+0/);
});

test("a click on the box that says Reconnecting counts", async (t) => {
  const server = await startServer(t);
  const proxy = await startProxy(t, server.port);
  const page = await openGame(t, browser, proxy);
  proxy.refusing = true;
  proxy.cut();
  await waitForText(page, "#status", /Reconnecting…\s+The connection was lost \d+ s ago/);
  const { x, y, width, height } = await page.locator("#status").boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2, { button: "right" });
  proxy.refusing = false;
  await waitForText(page, "#yours", /^1$/);
});

test("with a token that is no longer valid, a lost session is not called a new player, and nothing is offered", async (t) => {
  const server = await startServerWithTokens(t, "tickflock-server", "--resume-seconds", 0);
  const proxy = await startProxy(t, server.port);
  const page = await openGame(t, browser, proxy, { address: `#token=${server.mint("--player", "ada")}` });
  const toasts = await textsOf(page, "#toasts");
  await server.changeSecret();
  proxy.refusing = true;
  proxy.cut();
  await until(async () => (await server.api("main/clients")).total === 0);
  proxy.refusing = false;
  await waitForText(page, "#status", /You may not join[^]*a new token/);
  assert.doesNotMatch(await toasts(), /new player/);
  await page.click("summary");
  await waitForText(page, "#rooms-note", /needs a valid token/);
  for (const offer of ["#rejoin", "#other-room", "#new-room"]) assert.ok(await page.isHidden(offer), offer);
});

test("it says that the room is paused, that the server hangs or has stopped, and that it is back", async (t) => {
  const server = await startServer(t);
  const page = await openGame(t, browser, server);
  await server.post("rooms/main/pause");
  await waitForText(page, "#status", /The room is paused/);
  await server.post("rooms/main/resume");
  await page.waitForSelector("#status", { state: "hidden" });

  server.signal("SIGSTOP");
  await waitForText(page, "#status", /Waiting for the server|Reconnecting/);
  server.signal("SIGCONT");
  await page.waitForSelector("#status", { state: "hidden" });

  await server.stop("SIGTERM");
  await waitForText(page, "#status", /The server has stopped\s+You can join when it is back/);
  assert.ok(await page.isHidden("#rejoin"));
  await server.startAgain();
  await waitForText(page, "#status", /The server is back/);
  await page.click("#rejoin");
  await page.waitForSelector('body[data-state="playing"]');
});

test("it says how many clicks a crash has lost", async (t) => {
  const folder = temporaryFolder(t);
  const server = await startServer(t, "--data-dir", folder);
  const page = await playWithAMover(t, server);
  const earlier = readFileSync(join(folder, "main.save"));
  await spawn(page);
  await spawn(page);
  await waitForText(page, "#yours", /^3$/);
  await server.stop("SIGKILL");
  // As after a loss of power, the disk lacks what came last.
  writeFileSync(join(folder, "main.save"), earlier);
  const toasts = await textsOf(page, "#toasts");
  await server.startAgain();
  await until(async () => /lost your last 2 clicks/.test(await toasts()));
  await waitForText(page, "#yours", /^1$/);
});
