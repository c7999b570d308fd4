import { make, part, setText } from "../shared/dom";
import { count, counted } from "../shared/format";
import { ApiError } from "./api";
import { Editor } from "./editor";
import type { Scope } from "./scope";
import { type Cell, fillTable, indent, linkButton, onLink, row, textOf } from "./table";
import type { ComponentInfo, FieldInfo, Room, WatchedEntity } from "./types";

const maxListRows = 200;
const maxItemsOnOneLine = 8;

/** A component, or anything inside one. */
interface Line {
  /** Such as "Position.x". */
  path: string;
  name: string;
  depth: number;
  value: unknown;
  hasParts: boolean;
}

function linesOf(fields: object, prefix = "", depth = 0): Line[] {
  return Object.entries(fields).flatMap(([name, value]: [string, unknown]) => {
    const hasParts = typeof value === "object" && value !== null && !isShortList(value);
    const parts = hasParts ? (Array.isArray(value) ? value.slice(0, maxListRows) : value) : {};
    return [{ path: prefix + name, name, depth, value, hasParts }, ...linesOf(parts, `${prefix}${name}.`, depth + 1)];
  });
}

function isShortList(value: object): boolean {
  return Array.isArray(value) && value.length <= maxItemsOnOneLine && value.every((item) => typeof item !== "object");
}

function shownText({ value, hasParts }: Line): string {
  if (!hasParts) return value === null ? "none, or not finite" : textOf(value);
  if (!Array.isArray(value)) return "";
  return counted(value.length, "item") + (value.length > maxListRows ? `, of which the first ${maxListRows}:` : "");
}

/** One entity's components. The values that have changed stay marked until a later tick is shown. */
export class Watch {
  id: number | undefined;

  private readonly editor: Editor;
  private fields = new Map<string, FieldInfo>();
  private isRecording = false;
  private lines = new Map<string, Line>();
  private changed = new Set<string>();
  private tick: number | undefined;

  constructor(private readonly scope: Scope) {
    this.editor = new Editor(scope);
    onLink("watch", "entity", scope.signal, (id) => scope.watch(Number(id), "elsewhere"));
    onLink("watch", "field", scope.signal, (path) => {
      const [field, line] = [this.fields.get(path), this.lines.get(path)];
      if (field && line) this.editor.open(path, field, line.value);
    });
  }

  begin(components: ComponentInfo[], room: Room): void {
    this.fields = new Map(
      components.flatMap(({ name, fields }) => fields.map((field) => [`${name}.${field.name}`, field])),
    );
    this.isRecording = room.recording !== undefined;
    this.editor.isAllowed = room.allows_edits;
  }

  numberAt(path: string): number | undefined {
    const value = this.lines.get(path)?.value;
    return typeof value === "number" ? value : undefined;
  }

  follow(id: number): Promise<void> {
    this.id = id;
    this.forget();
    fillTable("watch", [], []);
    setText(part("watch-title"), `Entity ${id}`);
    setText(part("watch-note"), "Loading…");
    return this.refresh();
  }

  async refresh(): Promise<void> {
    const { id } = this;
    if (id === undefined) return;
    try {
      const entity = await this.scope.api.entity(id, this.scope.player);
      if (id === this.id) this.show(entity);
    } catch (error) {
      if (!(error instanceof ApiError) || error.tick === undefined) throw error;
      if (id === this.id) this.showAbsence(error.tick);
    }
  }

  private forget(): void {
    this.lines = new Map();
    this.changed = new Set();
    this.tick = undefined;
    this.editor.offer(undefined);
  }

  private showAbsence(tick: number): void {
    const wasSeen = this.tick !== undefined;
    const lastValues = wasSeen ? ` These were its values at tick ${count(this.tick ?? 0)}.` : "";
    if (this.isRecording) fillTable("watch", [], []);
    // Only a recording can go back to when it lived.
    else this.id = undefined;
    const live = wasSeen ? `It has been destroyed.${lastValues}` : "It has been destroyed.";
    setText(part("watch-note"), this.isRecording ? `It does not exist at tick ${count(tick)}.` : live);
    part("watch").classList.add("gone");
    this.forget();
  }

  private show(entity: WatchedEntity): void {
    const lines = linesOf(entity.components);
    if (this.tick !== undefined && entity.tick !== this.tick) {
      const differs = (line: Line) => {
        const before = this.lines.get(line.path);
        return !before || shownText(before) !== shownText(line);
      };
      this.changed = new Set(lines.filter(differs).map(({ path }) => path));
    }
    this.tick = entity.tick;
    this.lines = new Map(lines.map((line) => [line.path, line]));
    this.editor.offer(entity.id);

    const sent = entity.sent && new Map(linesOf(entity.sent).map((line) => [line.path, line]));
    const rows = lines.map((line) => {
      const className = `${line.depth === 0 ? "branch" : ""} ${this.changed.has(line.path) ? "changed" : ""}`;
      return row(
        className,
        indent(line.name, line.depth),
        this.valueCell(line),
        ...(sent ? [sentCell(line, sent)] : []),
      );
    });
    part("watch").classList.remove("gone");
    fillTable("watch", ["Component", "Value", ...(sent ? [`Sent to player ${this.scope.player ?? ""}`] : [])], rows);
    setText(part("watch-note"), this.noteOn(entity));
  }

  private noteOn({ edits_waiting }: WatchedEntity): string {
    if (edits_waiting > 0) return `${counted(edits_waiting, "edit waits", "edits wait")} for the next tick.`;
    if (this.isRecording) return "";
    return this.editor.isAllowed ? "Click a value to change it." : "Start the server with --allow-edits to change it.";
  }

  private valueCell(line: Line): Cell {
    const field = this.fields.get(line.path);
    const text = shownText(line);
    const isEditable = field !== undefined && this.editor.isAllowed;
    const value = isEditable ? linkButton(text || "edit", { field: line.path }, "value") : text;
    const leadsOn = field?.is_entity && typeof line.value === "number" && line.value !== 0;
    return leadsOn ? make("span", "", value, " ", linkButton("watch", { entity: text })) : value;
  }
}

function sentCell(line: Line, sent: Map<string, Line>): Cell {
  const own = sent.get(line.path);
  if (line.depth > 0) return own ? shownText(own) : "";
  return own ? make("span", "good", "yes") : make("span", "dim", "no");
}
