import { make, part, patchChildren } from "../shared/dom";

type Cell = Node | string;

export function row(className: string, ...cells: Cell[]): HTMLElement {
  return make("tr", className, ...cells.map((cell) => make("td", "", cell)));
}

export function indent(cell: Cell, depth: number): Cell {
  return depth === 0 ? cell : make("span", "indent", indent(cell, depth - 1));
}

export function fillTable(id: string, headings: string[], rows: HTMLElement[]): void {
  const head = make("thead", "", make("tr", "", ...headings.map((heading) => make("th", "", heading))));
  patchChildren(part(id), rows.length === 0 ? [] : [head, make("tbody", "", ...rows)]);
}
