// Lists, tables, unions and the rest in JavaScript, in TypeScript and in the inspector.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { launch, open, waitForText } from "./support/browser.mjs";
import { join, record } from "./support/clients.mjs";
import { libraryPath } from "./support/library.mjs";
import { bin, root, startGame, temporaryFolder } from "./support/programs.mjs";
import { until } from "./support/wait.mjs";

const leaf = (label, children = [], next = null) => ({ label, children, next });
const stall = {
  names: ["ada", "", "b\u00f6b"],
  friends: [7, 0],
  wares: [
    { type: "Sword", value: { damage: 9, name: "edge" } },
    null,
    { type: "Potion", value: {} },
    { type: "Vec3", value: { x: 1, y: 2, z: 3 } },
    { type: "Note", value: "note" },
  ],
  best: null,
  sign: { text: "sale", size: 2.25 },
  signs: [{ text: "zero", size: 0 }],
  price: 0,
  grid: { cells: [1, 2, 3, 4], corners: [1, -1].map((x) => ({ x, y: 2, z: 3 })) },
  tree: leaf(1, [leaf(2), leaf(3, [leaf(4)])], leaf(5)),
  open: [true, false],
  marks: 5,
  rarities: ["Rare", "Common"],
  never: 2n ** 64n - 1n,
  motto: "",
  door: { x: 1, y: 0.25, z: 3 },
  banner: null,
};

async function play(t) {
  const server = await startGame(t, "tickflock-bazaar-server");
  const client = await join(t, server);
  return { server, client, receipts: record(client, "event", (_, fields) => fields) };
}

test("every kind of compound comes back as it was sent, with an entity larger than a packet", async (t) => {
  const { client, receipts } = await play(t);
  client.send({ Offer: { stall, numbers: new Float64Array([15_000]) } });
  client.send({ Offer: { stall: { wares: [{ type: "Spare" }] } } });
  await until(() => receipts.length === 2 && client.replica.size === 2);
  const [first, second] = [...client.replica].sort((a, b) => a.id - b.id);
  assert.deepEqual(receipts[0].stall, stall);
  assert.deepEqual(first.get("Stall"), stall);
  assert.equal(first.get("Bag").slots.length, 15_000);
  const { wares, price, sign } = second.get("Stall");
  assert.deepEqual(wares, [{ type: "Spare", value: { damage: 3, name: "" } }]);
  assert.deepEqual([price, sign], [null, { text: "", size: 1.5 }]);
});

test("flags can be sent by name", async (t) => {
  const { client, receipts } = await play(t);
  for (const marks of ["Cursed", "Stolen Blessed", "Stolen | Cursed", ["Blessed"], [], 7])
    client.send({ Offer: { marks } });
  await until(() => receipts.length === 6);
  assert.deepEqual(receipts.map(({ text }) => text.slice(-1)).join(""), "253407");
});

test("a value of the wrong shape is refused by name", async (t) => {
  const { client } = await play(t);
  const loop = {};
  loop.next = loop;
  const mistakes = [
    [{ names: "ada" }, /Offer.stall.names must be a list, not "ada"/],
    [{ names: ["a", "b", "c", "d"] }, /Offer.stall.names has more than 3 items/],
    [{ signs: [{}, { txt: "" }] }, /Offer.stall.signs\[1\] has no field txt; it has text, size/],
    [{ best: { type: "Axe" } }, /Offer.stall.best.type must be one of Sword, Potion, Vec3, Spare, Note, not "Axe"/],
    [{ grid: { cells: [1] } }, /Offer.stall.grid.cells must have 4 items/],
    [{ marks: "Lost" }, /Offer.stall.marks must be one of Stolen, Cursed, Blessed, not "Lost"/],
    [{ tree: loop }, /Offer.stall is nested more than 32 deep/],
  ];
  for (const [wrong, message] of mistakes) assert.throws(() => client.send({ Offer: { stall: wrong } }), message);
});

test("TypeScript knows a game's names from its generated types", (t) => {
  const folder = temporaryFolder(t);
  copyFileSync(libraryPath.replace(/mjs$/, "d.mts"), joinPath(folder, "tickflock.d.mts"));
  copyFileSync(joinPath(bin, "../tests/bazaar_schema/bazaar.d.ts"), joinPath(folder, "bazaar.d.ts"));
  copyFileSync(joinPath(bin, "../tests/spies_schema/spies.d.ts"), joinPath(folder, "spies.d.ts"));
  const right = [
    `entity.get("Stall")?.tree.next?.children[0].label.toFixed()`,
    `client.send({ Offer: { marks: ["Stolen"], stall: { never: 1, best: { type: "Sword", value: { damage: 1 } } } } })`,
    `client.send({ Offer: { numbers: new Float64Array(2), stall: entity.get("Stall") } })`,
    `client.on("event", (name, fields) => name === "Receipt" && fields.stall.rarities.includes("Rare"))`,
    `new Interpolator(client, ["Place.at.x", "Facing.turn.w"])`,
    `[...new Client<Spies>("").replica][0].has("Purse")`,
  ];
  const wrong = [
    `entity.get("Stal")`,
    `[...new Client<Spies>("").replica][0].has("Private")`,
    `entity.get("Stall")?.price.toFixed()`,
    `entity.get("Stall")?.motto.length`,
    `client.send({ Ofer: {} })`,
    `client.send({ Offer: { stall: { nmes: [] } } })`,
    `client.send({ Offer: { marks: "Lost" } })`,
    `client.send({ Offer: { stall: { names: "ada" } } })`,
    `client.on("event", (name) => name === "Reciept")`,
    `new Interpolator(client, ["Place.at.w"])`,
  ];
  const head = `import { Client, Interpolator } from "./tickflock.mjs"; import type { Types } from "./bazaar.js";
    import type { Types as Spies } from "./spies.js"; const client = new Client<Types>(""); const [entity] = client.replica`;
  writeFileSync(joinPath(folder, "game.mts"), [head.replace("\n", ""), ...wrong, ...right].join(";\n"));
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "game.mts"];
  const { stdout } = spawnSync(joinPath(root, "client-sim/web/node_modules/.bin/tsc"), flags, {
    cwd: folder,
    encoding: "utf8",
  });
  assert.deepEqual(
    stdout.match(/^\S+\(\d+/gm),
    wrong.map((_, at) => `game.mts(${at + 2}`),
    stdout,
  );
});

test("the inspector finds a text in a list, and shows the list as text", async (t) => {
  const { server, client, receipts } = await play(t);
  client.send({ Offer: { stall: { ...stall, names: ["<b>x</b>"] }, numbers: [500] } });
  await until(() => receipts.length === 1);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await open(t, browser, server.adminUrl);
  await page.fill("#query", "edge");
  await page.press("#query", "Enter");
  await waitForText(page, "#found", /^1 found/);
  await page.click("#results button");
  await waitForText(page, "#watch", /500 items, of which the first 200[^]*\["<b>x<\/b>"\][^]*"edge"/);
  assert.deepEqual(page.errors, []);
});
