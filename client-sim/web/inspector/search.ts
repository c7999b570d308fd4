import { make, part, setText } from "../shared/dom";
import { count } from "../shared/format";
import type { Entity, RoomApi } from "./api";

const pageSize = 50;
const maxResults = 1000;

/** One search and its results. They are as found, and only the watched entity is kept current. */
export class Search {
  private next: number | null = 0;
  private found = 0;
  private cancelled = false;

  constructor(
    private readonly api: RoomApi,
    private readonly text: string,
    private readonly choose: (id: number) => void,
  ) {
    part("results").replaceChildren();
    setText(part("found"), "Searching…");
  }

  cancel(): void {
    this.cancelled = true;
  }

  /** Asks until it has another page of results, or has looked at every entity. */
  async findMore(): Promise<void> {
    const wanted = this.found + pageSize;
    part("more").hidden = true;
    try {
      while (this.next !== null && this.found < wanted) {
        const page = await this.api.search(this.text, this.next, wanted - this.found);
        if (this.cancelled) return;
        part("results").append(...page.entities.map((entity) => this.buttonFor(entity)));
        this.found += page.entities.length;
        this.next = page.next_offset;
        setText(part("found"), this.progress(page.total));
      }
    } finally {
      if (!this.cancelled) part("more").hidden = this.next === null || this.found >= maxResults;
    }
  }

  private progress(total: number): string {
    const among = this.next === null ? `all ${count(total)}` : `the first ${count(this.next)} of ${count(total)}`;
    return `${count(this.found)} found among ${among}${this.found >= maxResults ? "; narrow the search for more" : ""}`;
  }

  private buttonFor({ id, components }: Entity): HTMLElement {
    const button = make("button", "", make("b", "", String(id)), Object.keys(components).join(", "));
    button.addEventListener("click", () => {
      part("results").querySelector(".chosen")?.classList.remove("chosen");
      button.classList.add("chosen");
      this.choose(id);
    });
    return button;
  }
}
