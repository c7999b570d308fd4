// Runs the test files one at a time, which Node 18 has no flag for. Names given as arguments narrow them.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const fileTimeoutMs = 480_000;
const alsoInFirefox = /^(game|game-sessions|arena-page|inspector|inspector-map|replay)\.test/;
const here = fileURLToPath(new URL(".", import.meta.url));
const wanted = process.argv.slice(2);
const files = readdirSync(here).filter(
  (file) => file.endsWith(".test.mjs") && (wanted.length === 0 || wanted.some((name) => file.includes(name))),
);
const runs = [
  ...files.map((file) => [file, "chromium"]),
  ...files.filter((file) => alsoInFirefox.test(file)).map((file) => [file, "firefox"]),
];
const folder = mkdtempSync(join(tmpdir(), "tickflock-reports-"));
const failed = runs
  .map(([file, browser]) => ({ file, browser, report: join(folder, `${file}-${browser}`) }))
  .filter(({ file, browser, report }) => {
    console.log(`${file}, with ${browser}`);
    writeFileSync(report, ""); // a run that fails to start writes none
    const reporters = ["stdout", report].flatMap((to) => ["--test-reporter=spec", `--test-reporter-destination=${to}`]);
    const options = { stdio: "inherit", timeout: fileTimeoutMs, env: { ...process.env, TEST_BROWSER: browser } };
    return spawnSync(process.execPath, ["--test", ...reporters, join(here, file)], options).status !== 0;
  });
// Failures come again at the end, where a reader looks and where a shortened log keeps them.
for (const { file, browser, report } of failed)
  console.log(`\nfailed: ${file}, with ${browser}\n${readFileSync(report, "utf8")}`);
rmSync(folder, { recursive: true });
process.exitCode = files.length === 0 || failed.length !== 0 ? 1 : 0;
