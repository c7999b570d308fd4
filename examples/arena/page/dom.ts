export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`index.html has no ${kind.name} with the id ${id}`);
}

export function coloured(tag: string, text: string, colour = ""): HTMLElement {
  const element = document.createElement(tag);
  element.textContent = text;
  element.style.color = colour;
  return element;
}

export function setText(id: string, text: string): void {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/** The server's reasons are parts of a sentence. */
export function sentence(text: string): string {
  return text && `${text[0].toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? "" : "."}`;
}
