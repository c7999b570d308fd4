import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { patienceMs, until } from "./wait.mjs";

export const desktop = { viewport: { width: 900, height: 600 } };
export const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("there is no chromium on PATH");
  const quiet = ["background-networking", "component-update", "sync", "quic"].map((name) => `--disable-${name}`);
  return chromium.launch({ executablePath, args: [...quiet, "--no-first-run", "--enable-unsafe-swiftshader"] });
}

/** A page in a context of its own. `page.errors` gathers what its console complains of. */
export async function open(scope, browser, url, { device = desktop, before } = {}) {
  const context = await browser.newContext(device);
  scope.after(() => context.close());
  context.setDefaultTimeout(patienceMs);
  const page = Object.assign(await context.newPage(), { errors: [] });
  page.on("console", (message) => message.type() === "error" && page.errors.push(message.text()));
  page.on("pageerror", (error) => page.errors.push(error.message));
  if (before) await page.addInitScript(before);
  await page.goto(url);
  return page;
}

export async function openGame(scope, browser, { port }, { address = "", ...options } = {}) {
  const page = await open(scope, browser, `http://127.0.0.1:${port}/${address}`, options);
  await page.waitForSelector('body[data-state="playing"]');
  return page;
}

export function waitForText(page, selector, pattern) {
  return until(async () => pattern.test(await page.innerText(selector))).catch(async () => {
    throw new Error(`${selector} never matched ${pattern}; it says: ${await page.innerText(selector)}`);
  });
}

/** Where a point of the world is on the page. */
export function onScreen(page, x, y) {
  return page.evaluate(([x, y]) => [window.tickflock.camera.screenX(x), window.tickflock.camera.screenY(y)], [x, y]);
}

/** The pixels of a square of a screenshot, each as red, green and blue and its offset from the middle. */
export async function pixelsAround(page, [x, y], side) {
  const png = await page.screenshot({ clip: { x: x - side / 2, y: y - side / 2, width: side, height: side } });
  return page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data, width, height } = context.getImageData(0, 0, image.width, image.height);
      return Array.from({ length: width * height }, (_, at) => ({
        rgb: [...data.subarray(at * 4, at * 4 + 3)],
        right: (at % width) - width / 2,
        up: height / 2 - Math.floor(at / width),
      }));
    },
    [...png],
  );
}
