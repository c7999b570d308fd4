// The game's page, as the server serves it: what it draws, and what clicks and fingers do.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  launch,
  onScreen,
  onlyChromium,
  open,
  openGame,
  phone,
  pixelsAround,
  waitForText,
} from "./support/browser.mjs";
import { join, rightClick } from "./support/clients.mjs";
import { startServer, startServerWithTokens, temporaryFile } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const playerOf = (page) => page.evaluate(() => window.tickflock.client.welcome?.player);
const scaleOf = (page) => page.evaluate(() => window.tickflock.camera.scale);
const click = async (page, x, y, button) => page.mouse.click(...(await onScreen(page, x, y)), { button });

async function zoomIn(page) {
  const scale = await scaleOf(page);
  await page.mouse.move(...(await onScreen(page, 0, 0)));
  await page.mouse.wheel(0, -1000);
  await until(async () => (await scaleOf(page)) > 3 * scale);
}

/** What is drawn at a point of the world. Only Sprite2 has pure white, in its eyes and beak, which are at its front. */
async function look(page, x, y) {
  const pixels = await pixelsAround(page, await onScreen(page, x, y), Math.round(1.2 * (await scaleOf(page))));
  const bright = pixels.filter(({ rgb }) => Math.max(...rgb) > 150);
  const white = pixels.filter(({ rgb }) => Math.min(...rgb) > 250);
  const mean = (list, pick) => list.reduce((sum, pixel) => sum + pick(pixel), 0) / list.length;
  return {
    image: bright.length === 0 ? "nothing" : white.length > 50 ? "Sprite2" : bright.length > 500 ? "Sprite" : "unclear",
    degrees:
      (Math.atan2(
        mean(white, ({ up }) => up),
        mean(white, ({ right }) => right),
      ) *
        180) /
      Math.PI,
    colour: [0, 1, 2].map((channel) => mean(bright, ({ rgb }) => rgb[channel])),
  };
}

function lookFor(page, image, x, y) {
  return until(async () => {
    const seen = await look(page, x, y);
    return seen.image === image && seen;
  });
}

async function arrivalOf(server, player) {
  const arrived = async () =>
    (await server.entities(`Owner.player=${player}`)).find(({ components }) => components.Sprite.name === "Sprite2");
  return (await until(arrived)).components.Position;
}

test("a click in one page is drawn, moved and turned to Sprite2 in another, among UDP bots", async (t) => {
  const server = await startServer(t);
  // Their movers keep clear of where the pages' will be.
  const script = temporaryFile(t, "script", "0 0 right 4 -3\n0 1 right -20 -20\n0.1 1 left -20 20\n");
  server.startBots("--script", script, "--seconds", 200);
  const [first, second] = [await openGame(t, browser, server), await openGame(t, browser, server)];
  await zoomIn(second);
  const bots = await lookFor(second, "Sprite", 4, -3);
  await lookFor(second, "nothing", 0, -2);

  await click(first, 0, -2, "right");
  const made = await lookFor(second, "Sprite", 0, -2);
  assert.ok(Math.hypot(...made.colour.map((channel, at) => channel - bots.colour[at])) > 20, "owners differ in colour");
  await click(first, 4, 2, "left");
  const { x, y } = await arrivalOf(server, await playerOf(first));
  assert.ok(Math.hypot(x - 4, y - 2) < 0.6);
  await until(async () => Math.abs((await lookFor(second, "Sprite2", x, y)).degrees - 45) < 15);
  await lookFor(second, "nothing", 0, -2);

  await waitForText(first, "#panel", /Players\s+4\s+Entities\s+3\s+Yours\s+1\s+Ping\s+\d+ ms\s+Down\s+[\d.]+ k?B\/s/);
  await first.evaluate(() => window.tickflock.client.leave());
  await lookFor(second, "nothing", x, y);
  assert.deepEqual([...first.errors, ...second.errors], []);
});

test("without WebGL it says so, and draws the same picture", async (t) => {
  const server = await startServer(t);
  const before = () => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? getContext.call(this, kind) : null;
    };
    addEventListener("DOMContentLoaded", () => {
      const toasts = document.getElementById("toasts");
      new MutationObserver(() => (window.said ??= toasts.textContent)).observe(toasts, { childList: true });
    });
  };
  const page = await openGame(t, browser, server, { before });
  assert.match(await page.evaluate(() => window.said), /no WebGL/);
  await zoomIn(page);
  await click(page, 0, 0, "right");
  await click(page, 0, 2, "left");
  const { x, y } = await arrivalOf(server, await playerOf(page));
  await until(async () => Math.abs((await lookFor(page, "Sprite2", x, y)).degrees - 90) < 15);
  assert.deepEqual(page.errors, []);
});

test("on a phone a long press spawns, a tap orders, and fingers pan and zoom the view", onlyChromium, async (t) => {
  const server = await startServer(t, "--world-size", 1024);
  rightClick(await join(t, server), 0, 150);
  const page = await openGame(t, browser, server, { device: phone });
  await waitForText(page, "#help", /^Hold to make a mover\s+Tap/);
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...points) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });

  await touch("touchStart", await onScreen(page, 1, 1));
  await waitForText(page, "#yours", /^1$/);
  await touch("touchEnd");
  await page.touchscreen.tap(...(await onScreen(page, -2, 1)));
  const { x, y } = await arrivalOf(server, await playerOf(page));
  assert.ok(Math.hypot(x + 2, y - 1) < 0.7);
  await waitForText(page, "#entities", /^1$/);

  // Not awaited one by one, so that a busy machine cannot make a long press of them.
  await Promise.all([touch("touchStart", [200, 300]), touch("touchMove", [200, 400]), touch("touchEnd")]);
  await until(() => page.evaluate(() => window.tickflock.camera.y > 5));
  await Promise.all([
    touch("touchStart", [40, 350], [340, 350]),
    touch("touchMove", [170, 350], [210, 350]),
    touch("touchEnd"),
  ]);
  await waitForText(page, "#entities", /^2$/);
  assert.equal((await server.api("main/clients")).clients[1].commands, 2, "a drag or a pinch is no click");
  assert.deepEqual(page.errors, []);
});

test("a frozen tab recovers by itself, with its movers or as a new player", onlyChromium, async (t) => {
  const freeze = async (resumeSeconds, isDropped) => {
    const server = await startServer(t, "--resume-seconds", resumeSeconds);
    const page = await openGame(t, browser, server);
    const player = await playerOf(page);
    await click(page, 0, 0, "right");
    await waitForText(page, "#yours", /^1$/);
    // A paused page runs no timer, frame or message handler, and its socket stays open.
    const tab = await page.context().newCDPSession(page);
    await tab.send("Debugger.enable");
    await tab.send("Debugger.pause");
    await until(async () => isDropped(await server.api("main/clients")));
    const other = await join(t, server);
    for (const x of [3, 6]) rightClick(other, x, 3);
    await tab.send("Debugger.disable");
    return { page, player };
  };
  const [brief, long] = await Promise.all([
    freeze(120, ({ clients }) => !clients[0].connected),
    freeze(0, ({ total }) => total === 0),
  ]);
  await waitForText(brief.page, "#panel", /Entities\s+3\s+Yours\s+1/);
  assert.equal(await playerOf(brief.page), brief.player);
  await waitForText(long.page, "#panel", /Entities\s+2\s+Yours\s+0/);
  assert.notEqual(await playerOf(long.page), long.player);
  await click(long.page, 0, 0, "right");
  await waitForText(long.page, "#yours", /^1$/);
});

test("a clock that jumps by hours changes nothing", async (t) => {
  const server = await startServer(t);
  const before = () => {
    const { now } = Date;
    let calls = 0;
    Date.now = () => now() + (++calls % 2 === 0 ? 3_600_000 : -3_600_000);
  };
  const page = await openGame(t, browser, server, { before });
  await click(page, 0, 0, "right");
  await click(page, 3, 0, "left");
  await arrivalOf(server, await playerOf(page));
  await until(() =>
    page.evaluate(() => Math.abs(window.tickflock.client.replica.tick - window.tickflock.client.tickToDraw()) < 5),
  );
  assert.equal(await page.evaluate(() => window.tickflock.client.stats.resumes), 0);
});

test("a refusal is put in words", async (t) => {
  const page = await openGame(t, browser, await startServer(t, "--max-movers", 0));
  await click(page, 0, 0, "right");
  await waitForText(page, "#toasts", /You have reached the limit of 0 movers/);
  assert.deepEqual(page.errors, []);
});

test("the token in the address lets a player in", async (t) => {
  const server = await startServerWithTokens(t);
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/`);
  await waitForText(page, "#status", /You may not join[^]*#token=/);
  await openGame(t, browser, server, { address: `#token=${server.mint("--player", "ada")}` });
  assert.equal((await server.api("main/clients")).clients[0].account, "ada");
});
