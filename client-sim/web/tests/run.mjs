// Runs the test files one at a time, which Node 18 has no flag for. Names given as arguments narrow them.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const fileTimeoutMs = 480_000;
const here = fileURLToPath(new URL(".", import.meta.url));
const wanted = process.argv.slice(2);
const files = readdirSync(here).filter(
  (file) => file.endsWith(".test.mjs") && (wanted.length === 0 || wanted.some((name) => file.includes(name))),
);
const failed = files.filter((file) => {
  const command = ["--test", "--test-reporter=spec", join(here, file)];
  return spawnSync(process.execPath, command, { stdio: "inherit", timeout: fileTimeoutMs }).status !== 0;
});
if (failed.length !== 0) console.error(`failed: ${failed.join(", ")}`);
process.exitCode = files.length === 0 || failed.length !== 0 ? 1 : 0;
