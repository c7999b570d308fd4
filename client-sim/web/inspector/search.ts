import { byId, make, part, setText } from "../shared/dom";
import { count, messageOf, sentence } from "../shared/format";
import { type Scope, on } from "./scope";
import { onLink } from "./table";
import type { Entity, SearchPage } from "./types";

const pageSize = 50;
const maxResults = 1000;

interface Progress {
  text: string;
  /** The last entity that was looked at; null when that was the last of all. */
  after: number | null;
  found: number;
}

/** The search box and its results. Those stay as they were found, and say in which tick that was. */
export class Search {
  private progress: Progress | undefined;

  constructor(private readonly scope: Scope) {
    part("more").hidden = true;
    on(scope, "search", "submit", () => this.begin());
    on(scope, "more", "click", () => this.progress && this.findMore(this.progress));
    onLink("results", "id", scope.signal, (id) => {
      for (const button of part("results").querySelectorAll("button"))
        button.classList.toggle("chosen", button.dataset.id === id);
      scope.watch(Number(id), "elsewhere");
    });
  }

  begin(): Promise<void> {
    this.progress = { text: byId("query", HTMLInputElement).value, after: 0, found: 0 };
    part("results").replaceChildren();
    setText(part("found"), "Searching…");
    return this.findMore(this.progress);
  }

  /** Asks until it has another page of results, or has looked at every entity. */
  private async findMore(progress: Progress): Promise<void> {
    const wanted = progress.found + pageSize;
    part("more").hidden = true;
    setText(part("search-problem"), "");
    try {
      while (progress.after !== null && progress.found < wanted) {
        const page = await this.scope.api.search(progress.text, progress.after, wanted - progress.found);
        if (progress !== this.progress) return;
        part("results").append(...page.entities.map(buttonFor));
        progress.found += page.entities.length;
        progress.after = page.next_after;
        setText(part("found"), describe(progress.found, page));
        const isFruitless = progress.found === 0 && progress.after === null;
        if (isFruitless && page.hint) setText(part("search-problem"), `No text contains that. ${sentence(page.hint)}`);
      }
    } catch (error) {
      if (progress !== this.progress) return;
      if (progress.found === 0) setText(part("found"), "");
      setText(part("search-problem"), sentence(messageOf(error)));
    }
    part("more").hidden = progress.after === null || progress.found === 0 || progress.found >= maxResults;
  }
}

function describe(found: number, { next_offset, total, tick }: SearchPage): string {
  const among = next_offset === null ? `all ${count(total)}` : `the first ${count(next_offset)} of ${count(total)}`;
  return `${count(found)} found among ${among}, at tick ${count(tick)}${found >= maxResults ? "; narrow the search for more" : ""}`;
}

function buttonFor({ id, components }: Entity): HTMLElement {
  const button = make("button", "", make("b", "", String(id)), Object.keys(components).join(", "));
  button.dataset.id = String(id);
  return button;
}
