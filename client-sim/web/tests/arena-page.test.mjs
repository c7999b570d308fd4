// The arena's page.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  faultsOfLayout,
  launch,
  onlyChromium,
  open,
  phone,
  phoneOnItsSide,
  waitForText,
  zoomByPinching,
} from "./support/browser.mjs";
import { startGame, startServerWithTokens } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

const arena = ["arena-server", "--database", ":memory:"];
const self = (page) => page.evaluate(() => window.tickflock?.world().self);

async function play(t, server, options) {
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/?room=main`, options);
  await until(() => self(page));
  await waitForText(page, "#scores", /\w/);
  return page;
}

test("a visitor takes a name, runs, blows up, and makes the link worse", async (t) => {
  const server = await startGame(t, ...arena);
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/`);
  await page.fill("#name", "<b>dad</b>");
  await page.click("#practice");
  const start = await until(() => self(page));
  await waitForText(page, "#scores", /<b>dad<\/b>/);
  await page.$eval("#link", (panel) => (panel.open = true)); // it is shut in a browser that knows of no mouse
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
  const server = await startGame(t, ...arena);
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

test("two thumbs run and aim on a phone", onlyChromium, async (t) => {
  const server = await startGame(t, ...arena);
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

test("it says that the room is paused and that the server has stopped, and has its menu when that is back", async (t) => {
  const server = await startGame(t, ...arena);
  const page = await play(t, server);
  await server.post("rooms/main/pause");
  await waitForText(page, "#notice", /Paused/);
  await server.stop("SIGTERM");
  await waitForText(page, "#notice", /The server has stopped/);
  await server.startAgain();
  await page.waitForSelector("#problem:has-text('The server was restarted')");
});

test("its menu offers only what the token allows", async (t) => {
  const server = await startServerWithTokens(t, ...arena);
  const address = `http://127.0.0.1:${server.port}/`;
  const stranger = await open(t, browser, address);
  await stranger.waitForSelector("#why-not:has-text('#token=')");
  assert.equal(await stranger.locator("#menu button:visible").count(), 0);
  const guest = await open(t, browser, `${address}#token=${server.mint("--player", "ada", "--room", "den")}`);
  await waitForText(guest, "#quick", /Join den/);
  assert.equal(await guest.locator("#menu button:visible").count(), 1);
  await guest.click("#quick");
  await until(() => self(guest));
});

for (const [held, device] of Object.entries({ upright: phone, "on its side": phoneOnItsSide })) {
  test(`on a phone ${held}, a finger reaches everything, and a pinch zooms no page`, onlyChromium, async (t) => {
    const server = await startGame(t, ...arena);
    server.start("arena-bots", "--bots", 1, "--match", "mode=Teams", "--seconds", 200);
    const page = await open(t, browser, `http://127.0.0.1:${server.port}/`, { device });
    await waitForText(page, "#rooms", /Teams: 1 of 8/);
    assert.deepEqual(await faultsOfLayout(page), []);
    await page.tap("#rooms button");
    await waitForText(page, "#match-text", /2 of 8/);
    assert.deepEqual(await faultsOfLayout(page), []);
    assert.equal(await zoomByPinching(page, "aside table"), 1);
  });
}
