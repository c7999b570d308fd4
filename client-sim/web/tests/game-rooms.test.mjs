// The list of rooms on the game's page, and whether a finger can use it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  faultsOfLayout,
  launch,
  open,
  openGame,
  phone,
  phoneOnItsSide,
  waitForText,
  zoomByPinching,
} from "./support/browser.mjs";
import { join } from "./support/clients.mjs";
import { startServer, startServerWithTokens } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

const listed = (page) => page.$$eval("#rooms a", (links) => links.map((link) => link.dataset.room));
const answer = (page, text) => page.click(`dialog button:text-is("${text}")`);

async function type(page, name) {
  await page.fill("#room-name", name);
  await page.press("#room-name", "Enter");
}

async function arriveIn(page, room) {
  await page.waitForSelector(`#room:text-is("${room}")`);
  await page.click("summary");
}

test("a click on one's own room does nothing, and leaving for another asks first", async (t) => {
  const server = await startServer(t);
  const page = await openGame(t, browser, server);
  await page.mouse.click(700, 200, { button: "right" });
  await page.evaluate(() => (window.isFirstLoad = true));
  await page.click("summary");
  await page.click("#rooms a.current");
  await type(page, "den ");
  await waitForText(page, "dialog", /Your movers here are gone if you leave for den\./);
  await answer(page, "Cancel");
  await waitForText(page, "#panel", /Player 1[^]*Yours\s+1/);
  assert.ok(await page.evaluate(() => window.isFirstLoad));

  await type(page, "den ");
  await answer(page, "Leave");
  await arriveIn(page, "den");
  await waitForText(page, "#rooms", /main\s+0 playing\s+den\s+1 playing/);
  assert.deepEqual(await server.entities(), []);
  assert.deepEqual(page.errors, []);
});

test("an address with no possible room has a way back, and a name like another's gets a hint", async (t) => {
  const server = await startServer(t);
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/?room=my%20room`);
  await waitForText(page, "#status", /There can be no such room\s+A room's name has/);
  await page.click("#other-room");
  await arriveIn(page, "main");

  await type(page, "my room");
  await waitForText(page, "#room-hint", /letters, digits/);
  await type(page, "Main");
  await waitForText(page, "dialog", /There is a room main already/);
  await answer(page, "Go to main");
  assert.deepEqual(await listed(page), ["main"]);
  await page.goto(`http://127.0.0.1:${server.port}/?room=Main`);
  await waitForText(page, "#toasts", /You are in Main, which is another room than main/);
});

test("no row moves while the list is open", async (t) => {
  const server = await startServer(t);
  const [inMiddle] = [await join(t, server, { room: "middle" }), await join(t, server, { room: "zoo" })];
  const page = await openGame(t, browser, server);
  await waitForText(page, "#players", /^1$/);
  await page.click("summary");
  await inMiddle.leave();
  for (const room of ["attic", "zoo", "zoo"]) await join(t, server, { room });
  await waitForText(page, "#rooms", /middle\s+0 playing\s+zoo\s+3 playing\s+attic/);
  assert.deepEqual(await listed(page), ["main", "middle", "zoo", "attic"]);
});

test("with a token it counts the players, and offers only the rooms that the token opens", async (t) => {
  const server = await startServerWithTokens(t);
  const tokenFor = (...flags) => `#token=${server.mint("--player", ...flags)}`;
  const bound = await openGame(t, browser, server, { address: tokenFor("ada", "--room", "den") });
  await arriveIn(bound, "den");
  await waitForText(bound, "#rooms-note", /Your token is for den alone/);
  assert.deepEqual([await listed(bound), await bound.isVisible("#new-room")], [[], false]);

  const free = await openGame(t, browser, server, { address: `?room=den${tokenFor("bob")}` });
  for (const page of [bound, free]) await waitForText(page, "#players", /^2$/);
  await free.click("summary");
  await free.click("#rooms a[data-room=main]");
  await answer(free, "Leave");
  await arriveIn(free, "main");

  await bound.goto(`http://127.0.0.1:${server.port}/?room=main${tokenFor("eve", "--room", "den")}`);
  await waitForText(bound, "#status", /You may not join[^]*Go to den/);
  assert.ok(await bound.isHidden("#rejoin"));
});

for (const [held, device] of Object.entries({ upright: phone, "on its side": phoneOnItsSide })) {
  test(`on a phone ${held}, a finger reaches everything beside a status box, and a pinch zooms no page`, async (t) => {
    const server = await startServer(t);
    for (let room = 0; room < 12; room++) await server.post(`rooms/room-${room}/open`);
    const page = await openGame(t, browser, server, { device, address: "?room=room-3" });
    assert.equal(await zoomByPinching(page, "#panel dl"), 1);
    await page.tap("summary");
    await until(async () => (await listed(page)).length === 13);
    assert.deepEqual(await faultsOfLayout(page), []);

    await server.post("announce?text=The%20server%20restarts%20in%20five%20minutes");
    await server.post("rooms/room-3/kick?player=1&reason=that%20was%20quite%20enough%20for%20one%20day");
    await waitForText(page, "#status", /Join again\s+Go to main/);
    assert.deepEqual(await faultsOfLayout(page), []);
  });
}
