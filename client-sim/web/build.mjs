// node build.mjs inspector OUTDIR writes OUTDIR/inspector/.
// node build.mjs game OUTDIR CORE.wasm writes OUTDIR/game/, and the library alone as tickflock.mjs and tickflock.d.mts.
import { build } from "esbuild";
import { copyFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const [what, folder, core] = process.argv.slice(2);
if (!(what === "inspector" ? folder : what === "game" && core)) {
  console.error("usage: node build.mjs inspector OUTDIR, or node build.mjs game OUTDIR CORE.wasm");
  process.exit(2);
}
const out = resolve(folder);
if (out === resolve(here)) {
  console.error("OUTDIR must not be the source folder: its game/ and inspector/ are replaced");
  process.exit(2);
}
const common = { absWorkingDir: here, bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

/** The game's page loads the library as any other page would, so that a browser fetches it once. */
const libraryBeside = {
  name: "library beside",
  setup: (bundler) => bundler.onResolve({ filter: /^\.\.\/lib$/ }, () => ({ path: "./tickflock.mjs", external: true })),
};

function copyAssets(from, to) {
  for (const name of readdirSync(from)) {
    if (/\.(html|svg)$/.test(name)) copyFileSync(join(from, name), join(to, name));
  }
}

async function buildPage(name) {
  const outdir = join(out, name);
  rmSync(outdir, { recursive: true, force: true });
  const entryPoints = [`${name}/main.ts`, `${name}/style.css`];
  await build({ ...common, entryPoints, outdir, minify: true, plugins: [libraryBeside] });
  copyAssets(join(here, "shared"), outdir);
  copyAssets(join(here, name), outdir);
}

/** The generator declares every class as exported, though the module exports only the types of these. */
function asTypesOnly(declarations, classes) {
  const hidden = declarations.replace(new RegExp(`export (declare class (${classes.join("|")})\\b)`, "g"), "$1");
  return `${hidden}export type { ${classes.join(", ")} };\n`;
}

async function buildLibrary(outfile) {
  const banner =
    "/*! Tickflock, MIT licence. Includes FlatBuffers and LLVM's C++ library (Apache License 2.0), wasi-libc (MIT) and parts of Boost (Boost Software License). */";
  await build({
    ...common,
    entryPoints: ["lib/index.ts"],
    outfile,
    alias: { "tickflock-core": "./core.wasm" },
    loader: { ".wasm": "binary" },
    banner: { js: banner },
  });
  const { generateDtsBundle } = await import("dts-bundle-generator");
  const entry = { filePath: join(here, "lib/index.ts"), output: { noBanner: true, exportReferencedTypes: false } };
  const [types] = generateDtsBundle([entry], { preferredConfigPath: join(here, "tsconfig.json") });
  writeFileSync(outfile.replace(/mjs$/, "d.mts"), asTypesOnly(types, ["Entity", "Replica", "Schema"]));
}

await buildPage(what);
if (what === "game") {
  copyFileSync(core, join(here, "core.wasm")); // esbuild would write a path from elsewhere into the module
  await buildLibrary(join(out, "tickflock.mjs"));
  copyFileSync(join(out, "tickflock.mjs"), join(out, "game", "tickflock.mjs"));
}
