// tickflock.mjs and embedded pages as files: what they hold, how they are served, and what a browser makes of them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { launch, open, waitForText } from "./support/browser.mjs";
import { tsc } from "./support/installed.mjs";
import { libraryPath } from "./support/library.mjs";
import { startGame, startServer, temporaryFile } from "./support/programs.mjs";

const browser = await launch();
after(() => browser.close());

async function download({ port }, path, encodings) {
  const [response] = await once(
    get({ host: "127.0.0.1", port, path, headers: { "accept-encoding": encodings } }),
    "response",
  );
  return { headers: response.headers, body: await buffer(response) };
}

test("the library is one module, served compressed in at most 200 kB to whoever takes that", async (t) => {
  const server = await startServer(t);
  const library = readFileSync(libraryPath);
  assert.doesNotMatch(library.toString(), /^\s*import\b|\bimport\(/m);
  const { headers, body } = await download(server, "/tickflock.mjs", "deflate, GZip;q=0.5, br");
  assert.deepEqual([headers["content-encoding"], headers.vary], ["gzip", "Accept-Encoding"]);
  assert.ok(gunzipSync(body).equals(library));
  assert.ok(body.length <= 200_000, `${body.length} bytes`);
  for (const encodings of ["identity", "gzip;q=0", "br"]) {
    assert.ok((await download(server, "/tickflock.mjs", encodings)).body.equals(library), encodings);
  }
});

test("its types pass a right program in strict TypeScript, and catch a wrong one", (t) => {
  const program = temporaryFile(
    t,
    "game.mts",
    `import { Client, type Entity, Interpolator } from "./tickflock.mjs";
    const client = new Client("ws://h", { resumeSeconds: 1, session: sessionStorage.getItem("session") });
    client.replica.on("change", (entity: Entity, names) => console.log(entity.get(names[0]), client.stats.resumes));
    for (const { values } of new Interpolator(client, ["Position.x"]).sample()) values[0].toFixed();
    client.setView({ minX: 0 });
    client.emit;`,
  );
  copyFileSync(libraryPath.replace(/mjs$/, "d.mts"), join(dirname(program), "tickflock.d.mts"));
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "game.mts"];
  const { stdout } = spawnSync(tsc, flags, {
    cwd: dirname(program),
    encoding: "utf8",
  });
  assert.deepEqual(stdout.match(/^\S+\(\d+/gm), ["game.mts(5", "game.mts(6"], stdout);
});

test("a reloaded page resumes the session that it exported", async (t) => {
  const server = await startServer(t);
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/rooms`);
  const play = async () => {
    const { Client } = await import("/tickflock.mjs");
    const client = new Client(`ws://${location.host}/den`, { session: sessionStorage.getItem("session") });
    await client.ready();
    addEventListener("pagehide", () => sessionStorage.setItem("session", client.exportSession()));
    client.send({ RightMouse: {}, MouseDown: { x: 0, y: 0 } });
    await new Promise((resolve) => client.on("applied", resolve));
    return client.welcome.player;
  };
  const player = await page.evaluate(play);
  await page.reload();
  assert.equal(await page.evaluate(play), player);
  assert.deepEqual(
    (await server.entities("", "den")).map(({ components }) => components.Owner.player),
    [player, player],
  );
});

test("an embedded page may have inline code, WebAssembly, folders and any file name", async (t) => {
  const server = await startGame(t, "tickflock-troubled-server");
  const page = await open(t, browser, `http://127.0.0.1:${server.port}/`);
  await waitForText(page, "body", /^a level, a folder, rgb\(1, 2, 3\)$/);
  assert.deepEqual(page.errors, []);
});

test("a game sets its page's policy, as the mover game does to forbid inline code", async (t) => {
  const { headers } = await download(await startServer(t), "/", "");
  assert.match(headers["content-security-policy"], /^default-src 'self' 'wasm-unsafe-eval';/);
});
