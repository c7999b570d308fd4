import { make } from "../shared/dom";
import { bytes, count } from "../shared/format";
import { fillTable, nameCell, row, shareCell, textOf } from "./table";
import type { Bytes, Costs } from "./types";

type Item = [name: string, bytes: number];

/** What was sent between two readings. The lines that are not indented add up. */
export function showBytes(span: { from: Bytes; to: Bytes; ticks: number; tickRate: number } | undefined): void {
  if (!span) {
    fillTable("bytes", [], []);
    return;
  }
  const { from, to, ticks, tickRate } = span;
  const total = to.total - from.total;
  const components = largestFirst(from.components, to.components);
  const events = largestFirst(from.events, to.events);
  const entities = to.entities - from.entities;
  const predicted = to.predicted - from.predicted;
  const rest = Math.max(0, total - entities - sumOf(events) - predicted);

  const rowOf = (className: string, depth: number, [name, sent]: Item) =>
    row(
      className,
      nameCell(name, depth),
      (sent / ticks).toFixed(1),
      `${bytes((sent / ticks) * tickRate)}/s`,
      shareCell(sent / total),
    );
  const rowsOf = (items: Item[]) => items.map((item) => rowOf("", 1, item));
  fillTable(
    "bytes",
    ["Part", "B a tick", "Rate", "Share"],
    [
      rowOf("total", 0, ["All packets", total]),
      rowOf("branch", 0, ["Entities", entities]),
      ...rowsOf([...components, ["Ids and seats", Math.max(0, entities - sumOf(components))]]),
      rowOf("branch", 0, ["Events", sumOf(events)]),
      ...rowsOf(events),
      ...(to.predicted > 0 ? [rowOf("", 0, ["Predicted state", predicted])] : []),
      rowOf("", 0, ["Headers and repeats", rest]),
    ],
  );
}

function largestFirst(from: Bytes["events"], to: Bytes["events"]): Item[] {
  const before = new Map(Object.entries(from));
  return Object.entries(to)
    .map(([name, sent = 0]): Item => [name, sent - (before.get(name) ?? 0)])
    .sort((a, b) => b[1] - a[1]);
}

function sumOf(items: Item[]): number {
  return items.reduce((sum, [, sent]) => sum + sent, 0);
}

/** Those that the chosen player has been sent lately. */
export function showEvents(events: NonNullable<Costs["player"]>["events"]): void {
  const rows = events.map(({ tick, name, fields }) =>
    row("", name, count(tick), fields ? textOf(fields) : make("span", "dim", "too large to show")),
  );
  fillTable("events", ["Event", "Tick", "Fields"], rows.reverse());
}
