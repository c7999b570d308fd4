// The library as the build made it.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { bin } from "./programs.mjs";

export const libraryPath = join(bin, "..", "client-sim", "web", "pages", "tickflock.mjs");
export const { Client, Interpolator, listRooms, maxPendingCommands } = await import(pathToFileURL(libraryPath));
