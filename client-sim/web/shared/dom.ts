export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

export function part(id: string): HTMLElement {
  return byId(id, HTMLElement);
}

/** Strings among the children become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that a selection in it survives. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Edits `parent` until it holds the like of `children`. What stays keeps its focus, selection and a click under way. */
export function patchChildren(parent: Element, children: readonly Node[]): void {
  children.forEach((wanted, at) => {
    const held = parent.childNodes.item(at) as ChildNode | null;
    if (!held) parent.append(wanted);
    else if (held.nodeName !== wanted.nodeName) held.replaceWith(wanted);
    else if (held instanceof Element && wanted instanceof Element) patch(held, wanted);
    else if (held.nodeValue !== wanted.nodeValue) held.nodeValue = wanted.nodeValue;
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

function patch(held: Element, wanted: Element): void {
  for (const name of held.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) held.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (held.getAttribute(name) !== value) held.setAttribute(name, value);
  }
  patchChildren(held, [...wanted.childNodes]);
}

/** Gives a canvas one pixel for each of the screen's, and a cleared context that draws in CSS pixels. */
export function prepareCanvas(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const ratio = fitCanvas(canvas);
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  return context;
}

/** Returns the pixels for each CSS pixel. More than 2 costs much and shows little. */
export function fitCanvas(canvas: HTMLCanvasElement): number {
  const ratio = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * ratio);
  const height = Math.round(canvas.clientHeight * ratio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return ratio;
}
