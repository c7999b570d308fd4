// What a user does in the inspector.
import { open, waitForText } from "./browser.mjs";

const large = { viewport: { width: 1200, height: 800 } };

export async function openInspector(scope, browser, { adminPort }, { address = "", ...options } = {}) {
  const page = await open(scope, browser, `http://127.0.0.1:${adminPort}/${address}`, { device: large, ...options });
  await waitForText(page, "#found", /found/);
  return page;
}

export async function search(page, text) {
  await page.fill("#query", text);
  await page.press("#query", "Enter");
}

/** Watches the one entity that this finds. */
export async function watch(page, text) {
  await search(page, text);
  await waitForText(page, "#found", /^1 found/);
  await page.click("#results button");
  await page.waitForSelector("#watch tbody tr");
}

export const waitForTick = (page, tick) => waitForText(page, "#tick", new RegExp(`^${tick.toLocaleString("en-US")}$`));

/** A table's rows, each with its `cells`, how far it is indented, and its classes. */
export function rowsOf(page, table) {
  return page.$$eval(`${table} tbody tr`, (rows) =>
    rows.map((row) => ({
      cells: [...row.cells].map((cell) => cell.textContent),
      depth: row.querySelectorAll(".indent").length,
      marks: [...row.classList],
    })),
  );
}

/** Whether the whole of an element is on the screen as it is scrolled now. */
export function isInSight(page, selector) {
  return page.$eval(selector, (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const isOnTop = element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    return isOnTop && y >= 0 && y + height <= innerHeight;
  });
}

export const scrollToEnd = (page) => page.evaluate(() => scrollTo(0, document.body.scrollHeight));
