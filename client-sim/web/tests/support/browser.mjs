import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import playwright from "playwright-core";
import { patienceMs, until } from "./wait.mjs";

export const inFirefox = process.env.TEST_BROWSER === "firefox";
/** The options of a test that needs fingers, or to freeze a tab. */
export const onlyChromium = { skip: inFirefox && "it uses Chromium's own protocol" };

const handheld = inFirefox ? {} : { hasTouch: true, isMobile: true };
export const desktop = { viewport: { width: 900, height: 600 } };
export const phone = { viewport: { width: 390, height: 700 }, ...handheld };
export const phoneOnItsSide = { viewport: { width: 750, height: 342 }, ...handheld };

function onPath(program) {
  const found = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`there is no ${program} on PATH`);
  return found;
}

/** Debian's own build, kept from calling its maker. */
export function launch() {
  if (inFirefox) {
    // Playwright's `firefox` drives only a patched build. This one speaks WebDriver BiDi, as any Firefox does.
    const firefoxUserPrefs = { "network.dns.disabled": true };
    return playwright._bidiFirefox.launch({ executablePath: onPath("firefox-esr"), firefoxUserPrefs });
  }
  const quiet = ["background-networking", "component-update", "sync", "quic"].map((name) => `--disable-${name}`);
  const args = [...quiet, "--no-first-run", "--enable-unsafe-swiftshader"];
  return playwright.chromium.launch({ executablePath: onPath("chromium"), args });
}

/** A page in a context of its own. `page.errors` gathers what its console complains of. */
export async function open(scope, browser, url, { device = desktop, before } = {}) {
  const context = await browser.newContext(device);
  scope.after(() => context.close());
  context.setDefaultTimeout(patienceMs);
  const page = Object.assign(await context.newPage(), { errors: [] });
  // To take a screenshot in Firefox, Playwright adds a style sheet, which the pages' policy refuses.
  const note = (text) => (inFirefox && text.includes("style-src-elem")) || page.errors.push(text);
  page.on("console", (message) => message.type() === "error" && note(message.text()));
  page.on("pageerror", (error) => note(error.message));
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

/** Every text that the element has from now on, and has now. */
export async function textsOf(page, selector) {
  await page.evaluate((selector) => {
    const element = document.querySelector(selector);
    const seen = ((window.seenTexts ??= {})[selector] = new Set([element.textContent]));
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => seen.add(element.textContent)).observe(element, changes);
  }, selector);
  return () => page.evaluate((selector) => [...window.seenTexts[selector]].join("\n"), selector);
}

/** What a finger cannot use: controls that are under 44 px, off the screen or covered, even when scrolled to. */
export function faultsOfLayout(page) {
  return page.evaluate(() => {
    const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
    const controls = [...document.querySelectorAll("a, button, input, select, summary")].filter((control) =>
      control.checkVisibility({ visibilityProperty: true }),
    );
    for (const control of controls) {
      const target = control.matches("label > :is([type=radio], [type=checkbox])") ? control.parentElement : control;
      target.scrollIntoView({ block: "center", inline: "center" });
      const { x, y, width, height } = target.getBoundingClientRect();
      const name = control.id || control.textContent || control.value;
      if (Math.min(width, height) < 43.5) faults.push(`${name} is ${width} by ${height}`);
      if (x < 0 || y < 0 || x + width > innerWidth + 1 || y + height > innerHeight + 1)
        faults.push(`${name} is cut off`);
      if (!target.contains(document.elementFromPoint(x + width / 2, y + height / 2))) faults.push(`${name} is covered`);
    }
    return controls.length === 0 ? ["there are no controls"] : faults;
  });
}

/** How much two fingers that spread from this element magnify the whole page. */
export async function zoomByPinching(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...offsets) => {
    const touchPoints = offsets.map((offset, id) => ({ x: x + width / 2 + offset, y: y + height / 2, id }));
    return screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  await touch("touchStart", -8, 8);
  for (let spread = 16; spread <= 80; spread += 16) await touch("touchMove", -spread, spread);
  await touch("touchEnd");
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return page.evaluate(() => visualViewport.scale);
}

/** Where a point of the world is on the page. */
export function onScreen(page, x, y) {
  return page.evaluate(([x, y]) => [window.tickflock.camera.screenX(x), window.tickflock.camera.screenY(y)], [x, y]);
}

/** The pixels of a square of a screenshot, each as red, green and blue and its offset from the middle. */
export async function pixelsAround(page, [x, y], side) {
  const clip = { x: x - side / 2, y: y - side / 2, width: side, height: side };
  const png = await page.screenshot({ clip });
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
