// The inspector's map, and its edits.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { faultsOfLayout, launch, onlyChromium, phone, phoneOnItsSide, waitForText } from "./support/browser.mjs";
import { join, rightClick } from "./support/clients.mjs";
import { openInspector, watch } from "./support/inspector.mjs";
import { startGame, startServer } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

async function middleOfMap(page) {
  const { x, y, width, height } = await page.locator("#map").boundingBox();
  return [x + width / 2, y + height / 2];
}

async function threeMovers(t, server, options) {
  const client = await join(t, server, options);
  for (const x of [-200, 0, 200]) rightClick(client, x, 0);
  await until(async () => (await server.entities()).length === 3);
  return client;
}

test("the map pans and zooms, and a click watches what is there", async (t) => {
  const server = await startServer(t, "--world-size", 1024);
  await threeMovers(t, server);
  const page = await openInspector(t, browser, server);
  await waitForText(page, "#map-note", /^3 entities are on the map/);
  const [x, y] = await middleOfMap(page);
  await page.mouse.click(x, y);
  await waitForText(page, "#watch", /Position\s+x\s+0\s/);

  // The map was fitted to the three, with a margin of 12%.
  const toTheNext = (await page.locator("#map").boundingBox()).width / 2 / 1.12;
  await page.mouse.down();
  await page.mouse.move(x - toTheNext, y, { steps: 4 });
  await page.mouse.up();
  await waitForText(page, "#map-note", /^2 entities/);
  await page.mouse.click(x, y);
  await waitForText(page, "#watch", /Position\s+x\s+200\s/);
  await page.mouse.wheel(0, -600);
  await waitForText(page, "#map-note", /^1 entity is/);
  await page.click("#fit");
  await waitForText(page, "#map-note", /^3 entities/);
  assert.deepEqual(page.errors, []);
});

test("it shows what one player is sent", async (t) => {
  const server = await startServer(t, "--world-size", 1024);
  await threeMovers(t, server);
  await join(t, server, { view: { minX: 190, minY: -5, maxX: 210, maxY: 5 } });
  const page = await openInspector(t, browser, server);
  await page.selectOption("#player", "2");
  await waitForText(page, "#map-note", /Player 2 is sent 1 in all/);
  await watch(page, "Position.x = 200");
  await waitForText(page, "#watch", /Sent to player 2[^]*Mover\s+no[^]*Position\s+yes\s+x\s+200\s+200/);
  await watch(page, "Position.x = 0");
  await waitForText(page, "#watch", /Position\s+no\s+x\s+0/);
});

test("100,000 entities are drawn by their density, until clicks have zoomed in on one", async (t) => {
  const server = await startServer(t, "--scatter", 100_000, "--world-size", 1024);
  const page = await openInspector(t, browser, server);
  await waitForText(page, "#map-note", /^100,000 entities are on the map; click to zoom in/);
  const middle = await middleOfMap(page);
  await until(async () => {
    const note = await page.innerText("#map-note");
    await page.mouse.click(...middle);
    if (note.includes("zoom in")) await until(async () => (await page.innerText("#map-note")) !== note);
    return /Position/.test(await page.innerText("#watch"));
  });
  assert.deepEqual(page.errors, []);
});

test("a game with no positions has a map too, and its players' text stays text", async (t) => {
  const server = await startGame(t, "tickflock-club-server");
  const client = await join(t, server);
  client.send({ Say: { text: "<img src=x onerror=alert(1)>" } });
  const page = await openInspector(t, browser, server);
  await waitForText(page, "#map-note", /No component has a position, so they are in rows/);
  await watch(page, "onerror");
  await waitForText(page, "#watch", /<img src=x onerror=alert\(1\)>/);
  assert.deepEqual(page.errors, []);
});

test("with --allow-edits a field is changed and an entity destroyed, and players see both", async (t) => {
  const server = await startServer(t, "--world-size", 1024, "--allow-edits");
  const client = await threeMovers(t, server);
  const xs = () => [...client.replica].map((mover) => mover.get("Position").x).sort((a, b) => a - b);
  const page = await openInspector(t, browser, server);
  await watch(page, "Position.x = 0");
  await page.click("#watch button[data-field='Position.x']");
  await page.fill("#value", "far");
  await page.press("#value", "Enter");
  await waitForText(page, "#edit-problem", /Position\.x/);
  await page.fill("#value", " 12.5 ");
  await page.press("#value", "Enter");
  await waitForText(page, "#watch", /x\s+12\.5/);
  await until(() => xs().join() === "-200,12.5,200");

  await page.click("#destroy");
  await page.click("dialog button.primary");
  await waitForText(page, "#watch-note", /It has been destroyed/);
  await until(() => xs().join() === "-200,200");
});

test("without that flag it offers no edit, and names the flag", async (t) => {
  const page = await openInspector(t, browser, await startServer(t, "--scatter", 1));
  await watch(page, "Sprite");
  await waitForText(page, "#watch-note", /--allow-edits/);
  assert.deepEqual([await page.locator("#watch button").count(), await page.isVisible("#destroy")], [0, false]);
});

for (const [held, device] of Object.entries({ upright: phone, "on its side": phoneOnItsSide })) {
  test(`on a phone ${held}, a finger reaches everything`, onlyChromium, async (t) => {
    const server = await startServer(t, "--world-size", 1024, "--allow-edits");
    await threeMovers(t, server);
    const page = await openInspector(t, browser, server, { device });
    await watch(page, "Position.x = 0");
    await page.tap("#watch button[data-field='Position.x']");
    assert.deepEqual(await faultsOfLayout(page), []);
  });
}
