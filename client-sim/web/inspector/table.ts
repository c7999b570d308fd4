import { make, part, patchChildren } from "../shared/dom";

export type Cell = Node | string;

export function row(className: string, ...cells: Cell[]): HTMLElement {
  return make("tr", className, ...cells.map((cell) => make("td", "", cell)));
}

export function indent(cell: Cell, depth: number): Cell {
  return depth === 0 ? cell : make("span", "indent", indent(cell, depth - 1));
}

/** It is cut short where it does not fit. */
export function nameCell(name: string, depth: number): Cell {
  return indent(Object.assign(make("span", "name", name), { title: name }), depth);
}

export function shareCell(share: number): Cell {
  const bar = Object.assign(make("progress", ""), { value: share || 0 });
  return make("span", "share", `${((share || 0) * 100).toFixed(0)}%`, bar);
}

/** Tables are made afresh twice a second, so a click is heard by the table, and the button only has `data`. */
export function linkButton(text: string, data: Record<string, string | number>, className = ""): HTMLElement {
  const button = make("button", `link ${className}`, text);
  for (const [name, value] of Object.entries(data)) button.dataset[name] = String(value);
  return button;
}

/** Calls `act` with the value of this data, for each click on a button inside that has it. */
export function onLink(id: string, name: string, signal: AbortSignal, act: (value: string) => void): void {
  const listener = ({ target }: Event) => {
    const value = target instanceof Element ? target.closest("button")?.dataset[name] : undefined;
    if (value !== undefined) act(value);
  };
  part(id).addEventListener("click", listener, { signal });
}

export function fillTable(id: string, headings: Cell[], rows: HTMLElement[]): void {
  const head = make("thead", "", make("tr", "", ...headings.map((heading) => make("th", "", heading))));
  patchChildren(part(id), rows.length === 0 ? [] : [head, make("tbody", "", ...rows)]);
}

/** A value on one line, as JSON has it. */
export function textOf(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(textOf).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([name, member]) => `"${name}": ${textOf(member)}`)
    .join(", ")}}`;
}
