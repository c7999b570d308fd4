/** For the canvases. The first are as in theme.css. */
export const colours = {
  text: "#e8edf9",
  dim: "#94a2c2",
  line: "#29344f",
  accent: "#5eead4",
  warn: "#fbbf24",
  bad: "#fb7185",
  ground: "#0d1322",
  grid: "#1a2339",
};

const palette = [
  "#5eead4",
  "#f472b6",
  "#a5b4fc",
  "#fb923c",
  "#a3e635",
  "#38bdf8",
  "#fde047",
  "#c084fc",
  "#f87171",
  "#34d399",
];

/** Neighbouring numbers look unlike each other. */
export function colourNumber(number: number): string {
  return palette[number % palette.length];
}
