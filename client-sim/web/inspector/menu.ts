import { byId, setText } from "../shared/dom";

export interface Choice {
  value: string;
  label: string;
}

/** A <select> whose choices come and go. While it may be open, none is taken out or moved, so a click hits what it saw. */
export class Menu {
  private readonly select: HTMLSelectElement;
  private choices: Choice[] = [];
  private chosen = "";

  constructor(
    id: string,
    /** For a choice that is no more. */
    private readonly labelOfGone: (value: string) => string,
    choose: (value: string) => void,
    signal?: AbortSignal,
  ) {
    this.select = byId(id, HTMLSelectElement);
    this.select.replaceChildren();
    this.select.addEventListener("change", () => choose((this.chosen = this.select.value)), { signal });
    // It is closed at both of these.
    for (const type of ["blur", "pointerdown"]) {
      this.select.addEventListener(type, ({ target }) => target === this.select && this.fill(false), { signal });
    }
  }

  show(choices: Choice[], chosen: string): void {
    const isChosenElsewhere = chosen !== this.chosen;
    [this.choices, this.chosen] = [choices, chosen];
    this.fill(document.activeElement === this.select && !isChosenElsewhere);
  }

  private fill(mayBeOpen: boolean): void {
    const labels = new Map(this.choices.map(({ value, label }) => [value, label]));
    const held = [...this.select.options].map(({ value }) => value);
    const wanted = [...new Set([...(mayBeOpen ? held : []), ...labels.keys(), this.chosen])];
    const onlyGrows = held.every((value, at) => value === wanted[at]);
    if (!onlyGrows) this.select.replaceChildren();
    this.select.append(...wanted.slice(this.select.length).map((value) => new Option("", value)));
    for (const option of this.select.options)
      setText(option, labels.get(option.value) ?? this.labelOfGone(option.value));
    if (!mayBeOpen || held.length === 0) this.select.value = this.chosen;
  }
}
