import { make } from "../shared/dom";
import { count } from "../shared/format";
import type { Context, NamedSet } from "./types";
import { fillTable, indent, row } from "./table";

export function showContexts(contexts: Context[]): void {
  const rowsOf = (kind: string, sets: NamedSet[]) =>
    sets.map(({ name, size }) => row("", indent(name, 1), make("span", "dim", kind), count(size)));
  const rows = contexts.flatMap(({ name, entities, groups, collectors }) => [
    row("branch", name, "", count(entities)),
    ...rowsOf("group", groups),
    ...rowsOf("collector", collectors),
  ]);
  fillTable("contexts", ["Name", "Kind", "Entities"], rows);
}
