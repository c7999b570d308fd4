import { make, part, setText } from "../shared/dom";
import { count } from "../shared/format";
import { ApiError, type RoomApi } from "./api";
import { fillTable, indent, row } from "./table";

const maxListRows = 200;
const maxItemsOnOneLine = 8;

function isShortList(value: object): boolean {
  return Array.isArray(value) && value.length <= maxItemsOnOneLine && value.every((item) => typeof item !== "object");
}

function sizeOf({ length }: unknown[]): string {
  return `${count(length)} ${length === 1 ? "item" : "items"}${length > maxListRows ? `, of which the first ${maxListRows}:` : ""}`;
}

/** One entity's components, with the values that have just changed marked. */
export class Watch {
  private id: number | undefined;
  private shown = new Map<string, string>();

  constructor(
    private readonly api: RoomApi,
    private readonly closed: AbortSignal,
  ) {
    this.follow(undefined);
  }

  follow(id: number | undefined): void {
    this.id = id;
    this.shown.clear();
    fillTable("watch", [], []);
    setText(part("watch-title"), id === undefined ? "Watch" : `Entity ${id}`);
    setText(part("watch-note"), id === undefined ? "Choose an entity to watch its components." : "");
  }

  async refresh(): Promise<void> {
    const { id } = this;
    if (id === undefined) return;
    const entity = await this.api.entity(id).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    if (this.closed.aborted || id !== this.id) return;
    if (entity) {
      const before = this.shown;
      this.shown = new Map();
      fillTable("watch", ["Component", "Value"], this.rowsOf(entity.components, [], before));
    } else {
      this.id = undefined;
      setText(part("watch-note"), "It has been destroyed.");
    }
  }

  private rowsOf(fields: object, path: string[], before: Map<string, string>): HTMLElement[] {
    return Object.entries(fields).flatMap(([name, value]: [string, unknown]) => {
      const label = indent(name, path.length);
      const hasParts = typeof value === "object" && value !== null && !isShortList(value);
      if (hasParts) {
        const size = Array.isArray(value) ? sizeOf(value) : "";
        const parts = Array.isArray(value) ? value.slice(0, maxListRows) : value;
        return [row(path.length === 0 ? "branch" : "", label, size), ...this.rowsOf(parts, [...path, name], before)];
      }
      const key = [...path, name].join(".");
      const text = value === null ? "none, or not finite" : JSON.stringify(value);
      this.shown.set(key, text);
      return [row("", label, make("span", (before.get(key) ?? text) === text ? "" : "changed", text))];
    });
  }
}
