import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { bin, root } from "./programs.mjs";

export const tsc = join(root, "client-sim/web/node_modules/.bin/tsc");

/** Returns what it printed, and throws with that if it fails. */
export function call(cwd, program, ...flags) {
  try {
    return execFileSync(program, flags, { cwd, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Installs this build inside a folder, and returns the prefix. */
export function installInto(folder) {
  const prefix = join(folder, "an installation");
  call(folder, "cmake", "--install", join(bin, ".."), "--prefix", prefix);
  return prefix;
}
