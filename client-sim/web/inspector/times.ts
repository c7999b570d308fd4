import { fillTable, nameCell, row, shareCell } from "./table";
import type { Costs, Phase, System } from "./types";

interface Line {
  name: string;
  seconds: number;
  depth: number;
  isBranch?: boolean;
}

/** The engine's parts of a tick, and then the trees of systems. The lines that are not indented add up. */
export function showTimes(span: { first: Costs; last: Costs; ticks: number } | undefined): void {
  if (!span) {
    fillTable("systems", [], []);
    return;
  }
  const { first, last, ticks } = span;
  const spentIn = (phase: Phase) => last.phases[phase] - first.phases[phase];
  const lineFor = (name: string, phase: Phase): Line => ({ name, seconds: spentIn(phase), depth: 0 });
  const lines = [
    lineFor("Joining", "joining"),
    lineFor("Receiving", "receiving"),
    lineFor("Saving and recording", "saving"),
    lineFor("Checksums", "checksums"),
    lineFor("Encoding", "encoding"),
    lineFor("Sending", "sending"),
    lineFor("This inspector", "inspecting"),
  ];
  const systems = linesOf(last.features, first.features, 0);
  const total = (Object.keys(last.phases) as Phase[]).reduce((sum, phase) => sum + spentIn(phase), 0);
  const listed = [...lines, ...systems].reduce((sum, { depth, seconds }) => sum + (depth === 0 ? seconds : 0), 0);
  lines.push({ name: "Other", seconds: Math.max(0, total - listed), depth: 0 }, ...systems);

  const rowOf = ({ name, seconds, depth, isBranch }: Line, className = isBranch ? "branch" : "") =>
    row(className, nameCell(name, depth), ((seconds * 1e6) / ticks).toFixed(1), shareCell(seconds / total));
  const whole = rowOf({ name: "The whole tick", seconds: total, depth: 0 }, "total");
  fillTable("systems", ["Part", "µs a tick", "Share"], [whole, ...lines.map((line) => rowOf(line))]);
}

function linesOf(systems: System[], before: System[] | undefined, depth: number): Line[] {
  return systems.flatMap(({ name, seconds, children }, at) => [
    { name, seconds: Math.max(0, seconds - (before?.at(at)?.seconds ?? 0)), depth, isBranch: children !== undefined },
    ...linesOf(children ?? [], before?.at(at)?.children, depth + 1),
  ]);
}
