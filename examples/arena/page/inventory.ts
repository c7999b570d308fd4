import type { Item, Types } from "./arena";
import { byId, coloured } from "./dom";
import type { Client } from "./tickflock.mjs";
import { itemColours } from "./world";

/** A button for each item that the player carries. The keys 1 to 4 use them too. */
export class InventoryBar {
  private items: Item[] = [];

  constructor(private readonly client: Client<Types>) {
    addEventListener("keydown", ({ code, target, repeat }) => {
      const isTyping = target instanceof HTMLInputElement && target.type === "text";
      const item = this.items.find((_, at) => code === `Digit${at + 1}`);
      if (item && !isTyping && !repeat) this.use(item);
    });
  }

  show(items: Item[]): void {
    if (items.join() === this.items.join()) return;
    this.items = items;
    byId("items", HTMLElement).replaceChildren(
      ...items.map((item, at) => {
        const button = coloured("button", item, itemColours[item]);
        button.prepend(Object.assign(coloured("kbd", `${at + 1}`), { className: "mouse" }));
        button.addEventListener("pointerdown", () => this.use(item));
        return button;
      }),
    );
  }

  private use(item: Item): void {
    if (this.client.state === "playing") this.client.send({ Use: { item } });
  }
}
