// node build.mjs OUTDIR writes OUTDIR/game/, OUTDIR/inspector/ and the library alone, OUTDIR/tickflock.mjs.
import { build } from "esbuild";
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import "./generate.mjs";

if (process.argv.length !== 3) {
  console.error("usage: node build.mjs OUTDIR");
  process.exit(2);
}
const here = fileURLToPath(new URL(".", import.meta.url));
const out = resolve(process.argv[2]);
if (out === resolve(here)) {
  console.error("OUTDIR must not be the source folder: its game/ and inspector/ are replaced");
  process.exit(2);
}
const banner = { js: "/*! Tickflock, MIT licence. Includes the FlatBuffers runtime, Apache License 2.0. */" };
const common = { absWorkingDir: here, bundle: true, format: "esm", target: "es2020", logLevel: "warning", banner };

function copyAssets(from, to) {
  for (const name of readdirSync(from)) {
    if (/\.(html|svg)$/.test(name)) copyFileSync(join(from, name), join(to, name));
  }
}

async function buildPage(name) {
  const outdir = join(out, name);
  rmSync(outdir, { recursive: true, force: true });
  await build({ ...common, entryPoints: [`${name}/main.ts`, `${name}/style.css`], outdir, minify: true });
  copyAssets(join(here, "shared"), outdir);
  copyAssets(join(here, name), outdir);
}

const library = join(out, "tickflock.mjs");
await Promise.all([
  buildPage("game"),
  buildPage("inspector"),
  build({ ...common, entryPoints: ["lib/index.ts"], outfile: library }),
]);
copyFileSync(library, join(out, "game", "tickflock.mjs"));
