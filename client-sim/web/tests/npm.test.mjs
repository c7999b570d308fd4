// The library as an npm package, in a project outside the checkout.
import assert from "node:assert/strict";
import { webcrypto as crypto } from "node:crypto";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { call, installInto, tsc } from "./support/installed.mjs";
import { bin, startServer, temporaryFolder } from "./support/programs.mjs";

const program = `
  import { Client, type ClientOptions } from "tickflock";
  import type { Position, Types } from "./movers.js";

  export async function play(url: string, options: ClientOptions<Types>): Promise<Position | undefined> {
    const client = new Client<Types>(url, options);
    await client.ready();
    const added = new Promise<Position | undefined>((resolve) => client.replica.on("add", (entity) => resolve(entity.get("Position"))));
    client.send({ RightMouse: {}, MouseDown: { x: 1, y: 2 } });
    // @ts-expect-error The game has no such command.
    void (() => client.send({ Jump: {} }));
    return added.finally(() => client.leave());
  }`;

test("npm packs it, and a project in strict TypeScript installs it and plays", async (t) => {
  const project = temporaryFolder(t);
  const [packed] = JSON.parse(
    call(project, "npm", "pack", "--json", join(installInto(project), "share/tickflock/npm")),
  );
  const names = packed.files.map(({ path }) => path).sort();
  assert.deepEqual(names, ["LICENSE", "README.md", "package.json", "tickflock.d.mts", "tickflock.mjs"]);

  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  call(project, "npm", "install", "--offline", "--no-audit", "--no-fund", `./${packed.filename}`);
  writeFileSync(join(project, "game.ts"), program);
  copyFileSync(join(bin, "../movers_schema/movers.d.ts"), join(project, "movers.d.ts"));
  const strict = [
    "--strict",
    "--exactOptionalPropertyTypes",
    "--noUncheckedIndexedAccess",
    "--target",
    "es2022",
    "game.ts",
  ];
  call(project, tsc, ...strict, "--module", "es2022", "--moduleResolution", "bundler", "--noEmit");
  call(project, tsc, ...strict, "--module", "nodenext");

  const { port } = await startServer(t);
  const { play } = await import(pathToFileURL(join(project, "game.js")));
  assert.deepEqual(await play(`ws://127.0.0.1:${port}`, { WebSocket, crypto }), { x: 1, y: 2 });
});
