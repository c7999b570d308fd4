// The arena's page.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, phone, waitForText } from "./support/browser.mjs";
import { startGame } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

const self = (page) => page.evaluate(() => window.tickflock?.world().self);

async function play(t, server, options) {
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/?room=main`, options);
  await until(() => self(page));
  await waitForText(page, "#scores", /\w/);
  return page;
}

test("a visitor takes a name, runs, blows up, and makes the link worse", async (t) => {
  const server = await startGame(t, "arena-server");
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/`);
  await page.fill("#name", "<b>dad</b>");
  await page.click("#practice");
  const start = await until(() => self(page));
  await waitForText(page, "#scores", /<b>dad<\/b>/);
  await waitForText(page, "#figures", /Corrections/);

  await page.keyboard.down("a");
  await until(async () => (await self(page)).at.x < start.at.x - 2);
  await page.keyboard.up("a");
  await page.mouse.move(0, 300);
  await page.mouse.down({ button: "right" });
  await waitForText(page, "#feed", /<b>dad<\/b> blew up/);
  await page.mouse.up({ button: "right" });
  await until(async () => (await self(page)).health === 100);

  await page.fill("#latency", "400");
  await page.uncheck("#prediction");
  await waitForText(page, "#figures", /Not predicting: it is switched off/);
  await until(async () => parseInt(await page.innerText("#ping")) > 300);
  assert.deepEqual(page.errors, []);
});

test("a team sees what any of its fighters can, and only it hears their chat", async (t) => {
  const server = await startGame(t, "arena-server");
  const [red, blue] = [await play(t, server), await play(t, server)];
  const playersSeenBy = (page) =>
    page.evaluate(() =>
      window.tickflock
        .world()
        .fighters.map(({ player }) => player)
        .sort()
        .join(),
    );
  await waitForText(red, "#scores", /Player 2/);
  assert.equal(await playersSeenBy(red), "1");
  const teammate = await play(t, server);
  await until(async () => (await playersSeenBy(red)) === "1,2,3");

  await red.keyboard.press("Enter");
  await red.keyboard.type("<i>wait</i> 1");
  await red.keyboard.press("Enter");
  await waitForText(teammate, "#chat", /Player 1 <i>wait<\/i> 1/);
  assert.equal(await blue.innerText("#chat"), "");
  assert.deepEqual(red.errors, []);
});

test("two thumbs run and aim on a phone", async (t) => {
  const server = await startGame(t, "arena-server");
  const page = await play(t, server, { device: phone });
  const start = await self(page);
  const screen = await page.context().newCDPSession(page);
  const touch = (type, left, right) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints: [left, right].map(([x, y], id) => ({ x, y, id })) });
  await touch("touchStart", [80, 580], [270, 580]);
  await touch("touchMove", [130, 580], [270, 630]);
  await until(async () => {
    const { at, heading } = await self(page);
    return at.x > start.at.x + 3 && Math.abs(heading - Math.PI / 2) < 0.3;
  });
  assert.deepEqual(page.errors, []);
});
