// Matchmaking from the library, and a whole match on the arena's page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, open, phone, waitForText } from "./support/browser.mjs";
import { join as joinServer, platform } from "./support/clients.mjs";
import { Client, listRooms } from "./support/library.mjs";
import { bin, startGame, temporaryFolder } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const browser = await launch();
after(() => browser.close());

const small = { viewport: { width: 640, height: 400 } };
const seatOf = (page) =>
  page.evaluate(() => `${window.tickflock?.client.welcome.room}/${window.tickflock?.client.welcome.player}`);
const reaches = (page, phase, timeout) =>
  page.waitForSelector(`body[data-phase="${phase}"]`, { state: "attached", timeout });

async function visit(t, server, name, options) {
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/`, options);
  await page.fill("#name", name);
  return page;
}

test("the library matches, lists, joins as a party and hears the operator", async (t) => {
  const server = await startGame(t, "tickflock-club-server");
  const url = `ws://127.0.0.1:${server.port}`;
  const connect = (options) => joinServer(t, server, options);
  const match = { options: { seats: 3, banned: ["eve"], seed: 2n ** 60n }, party: { name: "us", size: 2 } };
  const [ada, bob] = await Promise.all([connect({ match }), connect({ match })]);
  assert.equal(ada.welcome.room, bob.welcome.room);
  await connect({ match: { kind: "createPrivate" } });
  await connect({ room: ada.welcome.room, spectator: true });
  const rooms = await listRooms(url, { ...platform, filter: { seats: 3 } });
  assert.deepEqual(
    rooms.map(({ name, players, options }) => [name, players, options.seed]),
    [[ada.welcome.room, 2, `${2n ** 60n}`]],
  );
  await assert.rejects(listRooms(url, { ...platform, filter: { mode: "chess" } }), /must be one of Casual, Ranked/);
  await assert.rejects(connect({ joinOptions: { level: -1 } }), /your level is too low/);
  assert.throws(() => new Client(url, { ...platform, match: { kind: "any" } }), /match.kind must be/);

  const heard = new Promise((resolve) => ada.on("announcement", resolve));
  await server.post("announce?text=hello");
  assert.equal(await heard, "hello");
  await server.post(`rooms/${ada.welcome.room}/kick?player=${ada.welcome.player}&reason=enough`);
  await until(() => ada.state === "closed");
  assert.deepEqual(ada.goodbye, { reason: "Kicked", text: "enough", resumable: false });
});

test("friends meet by a code, keep their seats over a reload, and are told why they are sent away", async (t) => {
  const server = await startGame(t, "arena-server", "--database", join(temporaryFolder(t), "wins"));
  const [ada, bob] = [
    await visit(t, server, "Ada", { device: small }),
    await visit(t, server, "Bob", { device: phone }),
  ];
  await ada.click("#create");
  await waitForText(ada, "#match-title", /^Code \w{6}$/);
  const code = (await ada.innerText("#match-title")).slice(-6);
  await bob.fill("#code", "zzzzzz");
  await bob.click("#join");
  await waitForText(bob, "#problem", /There is no room zzzzzz/);
  await bob.fill("#code", ` ${code.toLowerCase()}`);
  await bob.press("#code", "Enter");
  await waitForText(bob, "#match-text", /2 of 8/);

  await ada.reload();
  await until(async () => (await seatOf(ada)) === `${code}/1`);
  await Promise.all([ada.click("#ready"), bob.click("#ready")]);
  await reaches(bob, "Playing");
  await server.post(`rooms/${code}/kick?player=2&reason=%3Cb%3Eout%3C/b%3E`);
  await waitForText(bob, "#problem", /<b>out<\/b>/);
  await waitForText(ada, "#match", /Your team wins[^]*You have 1 win\./);
  await ada.click("#leave");
  await ada.waitForSelector("#quick");
  assert.deepEqual([...ada.errors, ...bob.errors], []);
});

test("two pages and six bots play a match across a crash, and a rematch, and it replays with no database", async (t) => {
  const folder = temporaryFolder(t);
  const [database, ...recordings] = ["wins", "before", "after"].map((name) => join(folder, name));
  const start = (recording, ...more) =>
    startGame(
      t,
      "arena-server",
      "--data-dir",
      join(folder, "data"),
      "--database",
      database,
      "--record",
      recording,
      ...more,
    );
  const first = await start(recordings[0]);
  const pages = [await visit(t, first, "Ada", { device: small }), await visit(t, first, "Bob", { device: small })];
  for (const page of pages) await page.click("#quick");
  first.start("arena-bots", "--bots", 6, "--match", "mode=teams", "--seconds", 600);
  for (const page of pages) await reaches(page, "Playing");
  const seats = await Promise.all(pages.map(seatOf));
  const kills = async () => Number(await pages[0].innerText("#red")) + Number(await pages[0].innerText("#blue"));
  await until(async () => (await kills()) >= 2);

  await first.stop("SIGKILL");
  await waitForText(pages[0], "#notice", /Reconnecting/);
  const second = await start(recordings[1], "--port", first.port);
  for (const page of pages) await reaches(page, "Result", 200_000);
  assert.deepEqual(await Promise.all(pages.map(seatOf)), seats);
  await waitForText(pages[0], "#match-title", /wins/);
  const wins = () =>
    pages[0].evaluate(() =>
      window.tickflock
        .world()
        .scores.map((line) => line.wins)
        .sort()
        .join(""),
    );
  await until(async () => (await wins()) === "00001111");

  for (const page of pages) await page.click("#ready");
  for (const page of pages) await reaches(page, "Playing");
  assert.equal((await second.api(`${seats[0].split("/")[0]}/clients`)).total, 8);
  await second.stop("SIGTERM");
  rmSync(database);
  for (const recording of recordings)
    assert.match(
      execFileSync(join(bin, "arena-server"), ["replay", recording], { encoding: "utf8" }),
      /^All \d+ checksums match/,
    );
  assert.throws(() => rmSync(database), /ENOENT/);
});
