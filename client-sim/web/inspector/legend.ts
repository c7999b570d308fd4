import { make, part, patchChildren } from "../shared/dom";
import { count } from "../shared/format";
import { colourNumber, colours } from "./colours";
import type { Scope } from "./scope";
import { linkButton, onLink } from "./table";
import type { Kind } from "./types";

/** The kinds of entity under the map, each with its colour. A click finds them, which is the way to those with no place. */
export class Legend {
  /** In the order that they were first seen, so that each keeps its colour and its place. */
  private readonly numbers = new Map<string, number>();

  constructor(scope: Scope) {
    onLink("legend", "find", scope.signal, (text) => scope.find(text));
    onLink("legend", "entity", scope.signal, (id) => scope.watch(Number(id), "elsewhere"));
  }

  colourOf(kind: Kind): string {
    return colourNumber(this.numberOf(kind));
  }

  show(kinds: Kind[], hasColours: boolean): void {
    const placed = kinds.filter(({ in_area }) => in_area > 0).sort((a, b) => this.numberOf(a) - this.numberOf(b));
    const unplaced = kinds.filter(({ without_position }) => without_position > 0);
    const inAll = (name: string) => placed.length > 1 && placed.every(({ components }) => components?.includes(name));
    patchChildren(part("legend"), [
      ...placed.map((kind) => this.chipFor(kind, kind.in_area, hasColours ? this.colourOf(kind) : colours.dim, inAll)),
      ...(unplaced.length > 0 ? [make("span", "dim", "With no position:")] : []),
      ...unplaced.map((kind) => this.chipFor(kind, kind.without_position)),
    ]);
  }

  private numberOf({ components }: Kind): number {
    const key = String(components);
    if (!this.numbers.has(key)) this.numbers.set(key, this.numbers.size);
    return this.numbers.get(key) ?? 0;
  }

  /** It is named by the components that tell it from the others. */
  private chipFor(kind: Kind, entities: number, colour?: string, inAll?: (name: string) => boolean): HTMLElement {
    const all = kind.components ?? [];
    const telling = all.filter((name) => !inAll?.(name));
    const name = kind.components ? (telling.length > 0 ? telling : all).join(" ") || "No components" : "Other kinds";
    const isOne = colour === undefined && entities === 1;
    const chip = linkButton("", isOne ? { entity: kind.example } : { find: all.slice(0, 16).join(" and ") }, "chip");
    chip.title = all.join(", ");
    chip.append(...(colour ? [dotOf(colour)] : []), make("span", "name", name), make("b", "", count(entities)));
    return chip;
  }
}

/** As SVG, whose fill is an attribute. The page's policy forbids one for a style. */
function dotOf(colour: string): Element {
  const [svg, circle] = ["svg", "circle"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "-1 -1 2 2");
  circle.setAttribute("r", "1");
  circle.setAttribute("fill", colour);
  svg.append(circle);
  return svg;
}
